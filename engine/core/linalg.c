/* LAPACK is column-major, so it sees each matrix transposed: our lower triangle is its upper. */
#include "core/linalg.h"

#include "core/blas.h"
#include "core/triangle.h"

#include <cblas.h>
#include <lapack.h>
#include <math.h>

/* As timed: plain loops are the fastest up to the first order, and LAPACK beyond the second. */
enum { SMALL = 16, MEDIUM = 400 };

/* A pivot that is not positive leaves a diagonal that is not either. */
static void small_cholesky(size_t n, double *a) {
    for (size_t j = 0; j < n; j++) {
        double pivot = a[j * n + j] = sqrt(a[j * n + j] - dot(j, a + j * n, a + j * n));
        for (size_t i = j + 1; i < n; i++)
            a[i * n + j] = (a[i * n + j] - dot(j, a + i * n, a + j * n)) / pivot;
    }
}

static void small_invert(size_t n, double *l) {
    for (size_t i = 0; i < n; i++) {
        double inverse = l[i * n + i] = 1 / l[i * n + i];
        for (size_t j = 0; j < i; j++) {
            double sum = 0;
            for (size_t m = j; m < i; m++)
                sum += l[i * n + m] * l[m * n + j];
            l[i * n + j] = -sum * inverse;
        }
    }
}

bool cholesky(size_t n, double *a) {
    lapack_int order = (lapack_int)n;
    lapack_int info = 0;
    if (n <= SMALL)
        small_cholesky(n, a);
    else if (n <= MEDIUM)
        triangle_kernels(isa_detect())->cholesky(n, a);
    else
        WITH_BLAS(LAPACK_dpotrf("U", &order, a, &order, &info));
    for (size_t i = 0; i < n; i++) {
        if (!(a[i * n + i] > 0 && a[i * n + i] < INFINITY)) /* dpotrf lets NaN through */
            return false;
        for (size_t j = i + 1; j < n; j++)
            a[i * n + j] = 0;
    }
    return info == 0;
}

double cholesky_log_determinant(size_t n, const double *l) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += log(l[i * n + i]);
    return 2 * sum;
}

void lower_solve(size_t n, const double *l, bool transposed, size_t count, double *b) {
    enum CBLAS_TRANSPOSE form = transposed ? CblasTrans : CblasNoTrans;
    if (n > 0 && count == 1)
        WITH_BLAS(
            cblas_dtrsv(CblasRowMajor, CblasLower, form, CblasNonUnit, (int)n, l, (int)n, b, 1));
    else if (n > 0 && count > 0)
        WITH_BLAS(cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, form, CblasNonUnit, (int)n,
                              (int)count, 1, l, (int)n, b, (int)count));
}

void cholesky_solve(size_t n, const double *l, size_t count, double *b) {
    lower_solve(n, l, false, count, b);
    lower_solve(n, l, true, count, b);
}

void cholesky_invert(size_t n, double *l) {
    lapack_int order = (lapack_int)n;
    lapack_int info = 0;
    if (n > 0)
        WITH_BLAS(LAPACK_dpotri("U", &order, l, &order, &info));
    mirror_lower(n, l);
}

void lower_invert(size_t n, double *l) {
    lapack_int order = (lapack_int)n;
    lapack_int info = 0;
    if (n <= SMALL)
        small_invert(n, l);
    else if (n <= MEDIUM)
        triangle_kernels(isa_detect())->invert(n, l);
    else
        WITH_BLAS(LAPACK_dtrtri("U", "N", &order, l, &order, &info));
}

void times_lower_transposed(size_t count, size_t n, const double *l, double *b) {
    if (count > 0 && n > 0)
        WITH_BLAS(cblas_dtrmm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit,
                              (int)count, (int)n, 1, l, (int)n, b, (int)n));
}

void multiply(size_t m, size_t n, size_t k, double alpha, const double *a, bool a_transposed,
              const double *b, bool b_transposed, double beta, double *c) {
    int a_stride = (int)max_size(1, a_transposed ? m : k);
    int b_stride = (int)max_size(1, b_transposed ? k : n);
    if (m > 0 && n > 0)
        WITH_BLAS(cblas_dgemm(CblasRowMajor, a_transposed ? CblasTrans : CblasNoTrans,
                              b_transposed ? CblasTrans : CblasNoTrans, (int)m, (int)n, (int)k,
                              alpha, a, a_stride, b, b_stride, beta, c, (int)n));
}

radial_status symmetric_eigen(radial_context *ctx, size_t n, double *a, double *values) {
    if (!all_finite(n * n, a))
        return fail(ctx, RADIAL_NUMERIC, "a matrix overflowed: the data's scale is too extreme");
    struct pool mark = ctx->scratch;
    size_t work_count = 1 + 64 * n + 2 * n * n;
    if (work_count > INT32_MAX)
        return fail(ctx, RADIAL_INVALID, "a matrix of order %zu is too large to decompose", n);
    lapack_int order = (lapack_int)n;
    lapack_int work_size = (lapack_int)work_count;
    lapack_int index_size = 3 + 5 * order;
    lapack_int info = 0;
    double *work = pool_raw(ctx, &ctx->scratch, work_count, sizeof *work);
    lapack_int *indices = SCRATCH(ctx, lapack_int, (size_t)index_size);
    TRY(ctx->status);
    if (n > 0)
        WITH_BLAS(LAPACK_dsyevd("V", "U", &order, a, &order, values, work, &work_size, indices,
                                &index_size, &info));
    pool_rewind(&ctx->scratch, mark);
    return info == 0 ? RADIAL_OK : fail(ctx, RADIAL_NUMERIC, "an eigenproblem did not converge");
}

radial_status general_solve(radial_context *ctx, size_t n, double *a, size_t count, double *b,
                            bool *solved) {
    struct pool mark = ctx->scratch;
    lapack_int order = (lapack_int)n;
    lapack_int sides = (lapack_int)count;
    lapack_int info = 0;
    lapack_int *pivots = SCRATCH(ctx, lapack_int, n);
    double *columns = SCRATCH(ctx, double, n *count);
    TRY(ctx->status);
    transpose(n, count, b, columns);
    WITH_BLAS(LAPACK_dgetrf(&order, &order, a, &order, pivots, &info));
    if (info == 0)
        WITH_BLAS(LAPACK_dgetrs("T", &order, &sides, a, &order, pivots, columns, &order, &info));
    transpose(count, n, columns, b);
    *solved = info == 0 && all_finite(n * count, b);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

void mirror_lower(size_t n, double *a) {
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            a[j * n + i] = a[i * n + j];
}

void transpose(size_t rows, size_t columns, const double *from, double *to) {
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            to[j * rows + i] = from[i * columns + j];
}

double dot(size_t n, const double *a, const double *b) {
    double sums[4] = {0}; /* several, or each addition would wait for the last */
    size_t i = 0;
    for (; i + 4 <= n; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < n; i++)
        sums[0] += a[i] * b[i];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

double squared_distance(size_t n, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

bool all_finite(size_t n, const double *a) {
    for (size_t i = 0; i < n; i++)
        if (!isfinite(a[i]))
            return false;
    return true;
}
