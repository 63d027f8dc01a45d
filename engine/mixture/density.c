#include "mixture/density.h"

#include "core/linalg.h"
#include "kernels/gaussian.h"

#include <math.h>
#include <string.h>

/* Replaces a covariance by its inverse factor, and returns ln |covariance|; NaN if it has none. */
static double factorise(size_t d, bool diagonal, double *covariance) {
    if (!diagonal) {
        if (!cholesky(d, covariance))
            return NAN;
        double log_determinant = cholesky_log_determinant(d, covariance);
        lower_invert(d, covariance);
        return log_determinant;
    }
    double log_determinant = 0;
    for (size_t a = 0; a < d; a++) {
        log_determinant += log(covariance[a]);
        covariance[a] = 1 / sqrt(covariance[a]);
    }
    return log_determinant;
}

static bool whitens_once(const struct density *density) {
    return density->shared && !density->diagonal && density->k > 2;
}

radial_status density_prepare(radial_context *ctx, struct pool *pool, const struct components *c,
                              const double *shift, struct density *out) {
    size_t k = c->k;
    size_t d = c->d;
    size_t width = round_up(d, MAX_LANES);
    *out = (struct density){k, d, c->shared, c->diagonal, .width = width};
    out->factors = pool_copy(ctx, pool, c->covariances, covariance_count(c) * covariance_size(c),
                             sizeof(double));
    out->means = NEW(ctx, pool, double, (k * (width + 2 * d + 1)));
    TRY(ctx->status);
    out->scales = out->means + k * width;
    out->offsets = out->scales + k * d;
    out->peaks = out->offsets + k * d;
    double log_determinant = 0;
    for (size_t j = 0; j < k; j++) {
        if (j < covariance_count(c))
            log_determinant = factorise(d, c->diagonal, out->factors + j * covariance_size(c));
        if (!isfinite(log_determinant))
            return fail(ctx, RADIAL_NUMERIC,
                        "the covariance of component %zu is not positive definite", j + 1);
        out->peaks[j] = log(c->weights[j]) - (log_determinant + (double)d * log(2 * M_PI)) / 2;
        const double *factor = density_factor(out, j);
        double *mean = out->means + j * width;
        for (size_t a = 0; a < d; a++) {
            mean[a] = c->means[j * d + a] - (shift ? shift[a] : 0);
            double remoteness = mean[a] * mean[a] / covariance_entry(c, j, a, a);
            out->remoteness = remoteness > out->remoteness ? remoteness : out->remoteness;
            out->scales[j * d + a] = c->diagonal ? factor[a] : 1;
            out->offsets[j * d + a] =
                c->diagonal ? factor[a] * mean[a] : dot(a + 1, factor + a * d, mean);
        }
        TRY(check_cancelled(ctx));
    }
    if (d == 0 || (!c->diagonal && !whitens_once(out)))
        return RADIAL_OK;
    return metric_prepare(ctx, pool, k, d, out->scales, out->offsets, &out->metric);
}

radial_status density_allow_missing(radial_context *ctx, struct density *density) {
    size_t d = density->d;
    size_t lanes = round_up(density->k, MAX_LANES);
    size_t size = density->diagonal ? d : d * d;
    double *means = SCRATCH(ctx, double, (d * lanes));
    double *precisions = SCRATCH(ctx, double, (size * lanes));
    double *precision = SCRATCH(ctx, double, size);
    TRY(ctx->status);
    for (size_t lane = 0; lane < lanes; lane++) {
        size_t j = min_size(lane, density->k - 1);
        const double *factor = density_factor(density, j);
        if (!density->diagonal && (lane == 0 || (lane == j && !density->shared)))
            multiply(d, d, d, 1, factor, true, factor, false, 0, precision);
        for (size_t i = 0; i < size; i++)
            precisions[i * lanes + lane] = density->diagonal ? factor[i] * factor[i] : precision[i];
        for (size_t a = 0; a < d; a++)
            means[a * lanes + lane] = density->means[j * density->width + a];
    }
    density->missing = (struct missing_model){lanes, d, density->diagonal, means, precisions};
    return RADIAL_OK;
}

size_t density_work_count(const struct density *density) {
    return max_size(whitens_once(density) ? density->d * TILE_STRIDE : 0,
                    missing_work_count(&density->missing));
}

size_t density_cost(const struct density *density) {
    size_t d = density->d;
    size_t triangles = density->diagonal ? 0 : whitens_once(density) ? 1 : density->k;
    return density->k * (2 * d + 24) + (triangles + 4 * density->missing.k) * d * d / 2;
}

bool row_is_incomplete(const struct tile *tile, size_t d, size_t row) {
    bool incomplete = false;
    for (size_t a = 0; a < d; a++)
        incomplete |= isnan(tile->x[a * TILE_STRIDE + row]) != 0;
    return incomplete;
}

void density_distances(const struct density *density, enum isa isa, const struct tile *tile,
                       double *q, double *work) {
    const struct products_kernels *products = products_kernels(isa);
    size_t d = density->d;
    bool whitened = whitens_once(density);
    if (d == 0) {
        memset(q, 0, density->k * TILE_STRIDE * sizeof *q);
        return;
    }
    if (whitened)
        products->combine(d, d, density->factors, d, tile->padded, tile->x, false, work);
    if (whitened || density->diagonal)
        metric_distances(&density->metric, isa, 0, density->k, tile->padded,
                         whitened ? work : tile->x, q);
    else
        for (size_t j = 0; j < density->k; j++)
            gaussian_kernels(isa)->mahalanobis(d, density_factor(density, j),
                                               density->offsets + j * d, tile->padded, tile->x,
                                               q + j * TILE_STRIDE);
    for (size_t t = 0; tile->has_missing && t < tile->rows; t++)
        if (row_is_incomplete(tile, d, t))
            missing_kernels(isa)->distances(&density->missing, density->k, tile->x + t, q + t,
                                            work);
}
