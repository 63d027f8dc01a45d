#include "rbf/warped/discriminant.h"

#include "core/linalg.h"

enum { MOST_AXES = 256, COVARIANCE_ROWS = 4096 }; /* which keep this well short of the training */

static void class_means(const struct layout *l, const float *cells, const uint32_t *rows,
                        size_t count, double *weights, double *means) {
    size_t d = l->axes.d;
    for (size_t t = 0; t < count; t++) {
        const float *row = cells + rows[t] * l->axes.width;
        size_t k = (size_t)row[d];
        double weight = row[d + 1] + 1e-30, share = weight / (weights[k] += weight);
        for (size_t a = 0; a < d; a++)
            means[k * d + a] += share * (row[a] - means[k * d + a]);
    }
}

radial_status start_at_discriminant(radial_context *ctx, const struct layout *l, const float *cells,
                                    const uint32_t *rows, size_t count, float *values) {
    size_t d = l->axes.d, classes = l->outputs, used = min_size(count, COVARIANCE_ROWS);
    if (d > MOST_AXES)
        return RADIAL_OK;
    struct pool mark = ctx->scratch;
    double *weights = SCRATCH(ctx, double, classes), *means = SCRATCH(ctx, double, (classes * d));
    double *deviations = SCRATCH(ctx, double, (used * d)), *within = SCRATCH(ctx, double, (d * d));
    double *slopes = SCRATCH(ctx, double, (d * classes));
    TRY(ctx->status);
    class_means(l, cells, rows, count, weights, means);
    for (size_t t = 0; t < used; t++) {
        const float *row = cells + rows[t] * l->axes.width;
        for (size_t a = 0; a < d; a++)
            deviations[t * d + a] = row[a] - means[(size_t)row[d] * d + a];
    }
    multiply(d, d, used, 1 / (double)used, deviations, true, deviations, false, 0, within);
    for (size_t a = 0; a < d; a++) /* as if d more rows had the axes' whole variance, of 1 */
        within[a * d + a] += (double)d / (double)used;
    transpose(classes, d, means, slopes);
    bool is_solved = cholesky(d, within);
    if (is_solved)
        cholesky_solve(d, within, classes, slopes);
    for (size_t k = 0; k < classes && is_solved; k++) {
        float *own = values + l->weights + k * l->padded_terms;
        for (size_t a = 0; a < d; a++) {
            own[a] = (float)slopes[a * classes + k];
            own[d] -= own[a] * (float)means[k * d + a] / 2;
        }
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
