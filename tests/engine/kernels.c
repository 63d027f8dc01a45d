/* Every instruction set that this processor has, against plain loops, at awkward sizes. */
#include "support.h"

#include "core/context.h"
#include "core/random.h"
#include "kernels/basis.h"
#include "kernels/gaussian.h"
#include "kernels/moments.h"
#include "kernels/pack.h"
#include "kernels/products.h"
#include "kmeans/lloyd.h"

#include <string.h>

enum { MOST = 24, ROWS = 96, CELLS = MOST * TILE_STRIDE };

static const size_t sizes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 16, 19};
static double x[CELLS], y[CELLS], out[CELLS], small[MOST * MOST], other[MOST * MOST],
    w[TILE_STRIDE];

#define AT(array, column, row) (array)[(column)*TILE_STRIDE + (row)]

static void fill(struct random *random, double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = random_normal(random);
}

/* Calls the check in *state for each instruction set and pair of sizes, on fresh numbers. */
typedef void check(enum isa isa, size_t m, size_t n);
static void for_each_case(void **state) {
    struct random random = random_stream(1, 0);
    for (enum isa isa = ISA_BASELINE; isa <= isa_detect(); isa++)
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            fill(&random, x, CELLS);
            fill(&random, y, CELLS);
            fill(&random, small, COUNT_OF(small));
            fill(&random, other, COUNT_OF(other));
            for (size_t t = 0; t < ROWS; t++)
                w[t] = t % 3 == 0 ? 0 : random_uniform(&random);
            for (size_t j = 0; j < COUNT_OF(sizes); j++)
                ((check *)*state)(isa, sizes[i], sizes[j]);
        }
}

static void combine(enum isa isa, size_t m, size_t n) {
    memcpy(out, y, sizeof out);
    products_kernels(isa)->combine(m, n, small, MOST, ROWS, x, m % 2, out);
    for (size_t i = 0; i < m; i++)
        for (size_t t = 0; t < ROWS; t++) {
            double sum = m % 2 ? AT(y, i, t) : 0;
            for (size_t j = 0; j < n; j++)
                sum += small[i * MOST + j] * AT(x, j, t);
            assert_close(sum, AT(out, i, t), 1e-13);
        }
}

static void gram(enum isa isa, size_t m, size_t n) {
    bool lower = m == n;
    memcpy(out, small, sizeof small);
    products_kernels(isa)->gram(m, n, ROWS, x, y, lower, out, MOST);
    for (size_t i = 0; i < MOST; i++)
        for (size_t j = 0; j < (lower ? i + 1 : MOST); j++) {
            double sum = small[i * MOST + j];
            for (size_t t = 0; t < ROWS && i < m && j < n; t++)
                sum += AT(x, i, t) * AT(y, j, t);
            assert_close(sum, out[i * MOST + j], 1e-13);
        }
}

static void distances(enum isa isa, size_t k, size_t d) {
    products_kernels(isa)->distances(k, d, small, other, ROWS, x, out);
    for (size_t j = 0; j < k; j++)
        for (size_t t = 0; t < ROWS; t++) {
            double sum = 0;
            for (size_t a = 0; a < d; a++)
                sum += pow(AT(x, a, t) * small[j * d + a] - other[j * d + a], 2);
            assert_close(sum, AT(out, j, t), 1e-13);
        }
}

static void expansion(enum isa isa, size_t k, size_t d) {
    double factors[MOST];
    double constants[MOST];
    double sums[ROWS] = {0};
    for (size_t j = 0; j < k; j++) {
        factors[j] = 0.1 + w[j];
        constants[j] = 20 * w[j + 1];
    }
    struct expansion terms = {other, factors, small, constants};
    products_kernels(isa)->expanded_distances(0, k, d, &terms, ROWS, x, out);
    products_kernels(isa)->add_gaussians(k, d, &terms, w, ROWS, x, sums);
    for (size_t t = 0; t < ROWS; t++) {
        double sum = 0;
        for (size_t j = 0; j < k; j++) {
            double q = constants[j];
            for (size_t a = 0; a < d; a++)
                q += factors[j] * pow(other[a] * AT(x, a, t), 2) + small[j * d + a] * AT(x, a, t);
            assert_close(fmax(q, 0), AT(out, j, t), 1e-13);
            sum += w[j] * exp2(q);
        }
        assert_close(sum, sums[t], 1e-13);
    }
}

static void mahalanobis(enum isa isa, size_t unused, size_t d) {
    (void)unused;
    gaussian_kernels(isa)->mahalanobis(d, small, other, ROWS, x, out);
    for (size_t t = 0; t < ROWS; t++) {
        double sum = 0;
        for (size_t a = 0; a < d; a++) {
            double entry = -other[a];
            for (size_t b = 0; b <= a; b++)
                entry += small[a * d + b] * AT(x, b, t);
            sum += entry * entry;
        }
        assert_close(sum, out[t], 1e-13);
    }
}

static void softmax(enum isa isa, size_t k, size_t spread) {
    double log_density[ROWS];
    double entropy[ROWS];
    double index[ROWS];
    double top[ROWS];
    for (size_t i = 0; i < CELLS; i++)
        out[i] = x[i] * (double)(spread * spread);
    gaussian_kernels(isa)->best(k, small, -0.5, ROWS, out, index, top);
    gaussian_kernels(isa)->softmax(k, small, ROWS, w, out, log_density, entropy);
    for (size_t t = 0; t < ROWS; t++) {
        long double l[MOST] = {0};
        long double sum = 0;
        long double disorder = 0;
        for (size_t j = 0; j < k; j++) {
            l[j] = small[j] - AT(x, j, t) * (double)(spread * spread) / 2;
            assert_true(l[j] <= top[t] + 1e-12);
            sum += expl(l[j]);
        }
        assert_close((double)l[(size_t)index[t]], top[t], 1e-14);
        for (size_t j = 0; j < k; j++) {
            assert_close((double)(w[t] * expl(l[j]) / sum), AT(out, j, t), 1e-12);
            disorder -= expl(l[j]) / sum * (l[j] - logl(sum));
        }
        assert_close((double)logl(sum), log_density[t], 1e-13);
        assert_close((double)disorder, entropy[t], 1e-12);
    }
}

static void moments(enum isa isa, size_t form, size_t d) {
    static double rows[ROWS * MOST];
    static double work[2 * TILE_ROWS * MOST];
    const struct moments_kernels *kernels = moments_kernels(isa);
    size_t width = round_up(d, MAX_LANES);
    double mean[MOST] = {0};
    double first[MOST] = {0};
    double second[MOST * MOST] = {0};
    bool diagonal = form % 3 == 0;
    memcpy(mean, small, d * sizeof *mean);
    pack_kernels(isa)->to_rows(d, ROWS, x, width, rows);
    if (diagonal)
        kernels->diagonal(d, mean, ROWS, x, w, first, second);
    else if (form % 3 == 1 && d <= FEW_INPUTS)
        kernels->few(d, mean, ROWS, x, w, first, second);
    else
        kernels->full(width, mean, ROWS, rows, w, 0, first, second, work);
    for (size_t a = 0; a < d; a++)
        for (size_t b = diagonal ? a : 0; b <= a; b++) {
            double sums[3] = {0};
            for (size_t t = 0; t < ROWS; t++) {
                sums[0] += w[t];
                sums[1] += w[t] * (AT(x, a, t) - mean[a]);
                sums[2] += w[t] * (AT(x, a, t) - mean[a]) * (AT(x, b, t) - mean[b]);
            }
            assert_close(sums[0], gaussian_kernels(isa)->total(ROWS, w), 1e-13);
            assert_close(sums[1], first[a], 1e-13);
            assert_close(sums[2], second[diagonal ? a : a * width + b], 1e-12);
        }
}

/* Centres 1e-6 apart are more than single precision can tell, and 1e60 is beyond its range. */
static void nearest(enum isa isa, size_t k, size_t d) {
    static const double closeness[] = {1, 1e-6, 1e-3};
    static _Alignas(64) double work[CELLS];
    double centres[MOST * MOST];
    uint32_t list[TILE_ROWS];
    uint32_t labels[TILE_ROWS];
    float leads[TILE_ROWS];
    double size = k % 2 ? 1 : 1e60;
    for (size_t j = 0; j < k; j++)
        for (size_t a = 0; a < d; a++)
            centres[j * d + a] = size * (other[a] + closeness[(k + d) % 3] * small[j * d + a]);
    for (size_t i = 0; i < CELLS; i++)
        out[i] = size * x[i];
    for (size_t t = 0; t < ROWS; t++)
        list[t] = (uint32_t)(d % 2 ? t : 2 * t + 1);
    radial_context *ctx = radial_context_new(NULL);
    struct screen screen;
    assert_int_equal(screen_prepare(ctx, k, d, centres, &screen), RADIAL_OK);
    nearest_kernels(isa)->label(&screen, ROWS - 5, d % 2 ? NULL : list, out, labels, leads, work);
    for (size_t t = 0; t < ROWS - 5; t++) {
        double distance[MOST] = {0};
        for (size_t j = 0; j < k; j++)
            for (size_t a = 0; a < d; a++)
                distance[j] = hypot(distance[j], AT(out, a, list[t]) - centres[j * d + a]);
        for (size_t j = 0; j < k; j++) {
            double lead = (distance[j] - distance[labels[t]]) * screen.unit;
            assert_true(j == labels[t] ||
                        (lead >= -1e-15 && leads[t] <= lead * (1 + 1e-7) + 1e-15));
        }
    }
    scratch_leave(ctx);
    radial_context_free(ctx);
}

static void to_columns(enum isa isa, size_t count, size_t d) {
    pack_kernels(isa)->to_columns(d, count, small, MOST, out);
    for (size_t i = 0; i < count * d; i++)
        assert_true(AT(out, i % d, i / d) == small[i / d * MOST + i % d]);
}

static long double plain_basis(enum basis basis, long double q) {
    long double r = sqrtl(q);
    switch (basis) {
    case BASIS_GAUSSIAN: return expl(-q / 2);
    case BASIS_MULTIQUADRIC: return sqrtl(1 + q);
    case BASIS_INVERSE_MULTIQUADRIC: return 1 / sqrtl(1 + q);
    case BASIS_THIN_PLATE: return q * logl(r);
    case BASIS_CUBIC: return q * r;
    default: return (1 + sqrtl(5) * r + 5 * q / 3) * expl(-sqrtl(5) * r);
    }
}

static void activate(enum isa isa, size_t which, size_t spread) {
    enum basis basis = (enum basis)(which % BASIS_COUNT);
    double slopes[ROWS];
    double q[ROWS];
    for (size_t t = 0; t < ROWS; t++)
        out[t] = q[t] = 0.01 + x[t] * x[t] * (double)spread;
    basis_kernels(isa)->activate(basis, 1, ROWS, out, slopes);
    for (size_t t = 0; t < ROWS; t++) {
        long double h = q[t] * 1e-6L;
        assert_close((double)plain_basis(basis, q[t]), out[t], 2e-15);
        assert_close(
            (double)((plain_basis(basis, q[t] + h) - plain_basis(basis, q[t] - h)) / (2 * h)),
            slopes[t], 1e-7);
    }
}

/* The only error that grows is that of rounding the exponent. */
static void exp_keeps_its_relative_accuracy(void **state) {
    (void)state;
    for (enum isa isa = ISA_BASELINE; isa <= isa_detect(); isa++) {
        for (size_t t = 0; t < TILE_ROWS; t++)
            out[t] = x[t] = (double)(t * t) / 50;
        out[TILE_ROWS - 1] = INFINITY;
        out[TILE_ROWS - 2] = 1e300;
        out[TILE_ROWS - 3] = 1500;
        basis_kernels(isa)->activate(BASIS_GAUSSIAN, 1, TILE_ROWS, out, NULL);
        for (size_t t = 0; t < TILE_ROWS - 3; t++)
            assert_close(1, (double)(out[t] / expl(-x[t] / 2)), 4e-16 + 1e-16 * x[t]);
        assert_true(out[TILE_ROWS - 1] == 0 && out[TILE_ROWS - 2] == 0 && out[TILE_ROWS - 3] == 0);
    }
}

#define CASES(name)                                                                                \
    { #name, for_each_case, .initial_state = (void *)(name) }

int main(void) {
    const struct CMUnitTest tests[] = {CASES(combine),
                                       CASES(gram),
                                       CASES(distances),
                                       CASES(expansion),
                                       CASES(mahalanobis),
                                       CASES(softmax),
                                       CASES(moments),
                                       CASES(nearest),
                                       CASES(to_columns),
                                       CASES(activate),
                                       cmocka_unit_test(exp_keeps_its_relative_accuracy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
