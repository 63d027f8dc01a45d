#include "mixture/density.h"

#include "core/linalg.h"
#include "kernels/gaussian.h"

#include <math.h>
#include <string.h>

/* Single precision leaves q an error of about FLT_EPSILON sqrt(d condition). */
#define WORST_SINGLE_CONDITION 1e4
#define LEAST_SINGLE_VARIANCE 1e-8 /* far above the square of a cell that narrowing clears */
enum { FEWEST_SINGLE_INPUTS = 6 }; /* with fewer, most of the time goes to the exponentials */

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

static double condition_of(const struct components *c, const struct density *density, size_t j) {
    size_t d = c->d;
    const double *factor = density_factor(density, j);
    double sum = 0;
    for (size_t a = 0; a < d; a++) {
        double variance = covariance_entry(c, j, a, a);
        double precision = c->diagonal ? 1 / variance : 0;
        for (size_t b = a; b < d && !c->diagonal; b++)
            precision += factor[b * d + a] * factor[b * d + a];
        double mean = density->means[j * density->width + a];
        sum += variance < LEAST_SINGLE_VARIANCE ? INFINITY : (mean * mean + variance) * precision;
    }
    return sum / (double)d;
}

static float *narrow_copy(radial_context *ctx, size_t count, const double *values) {
    float *copy = pool_raw(ctx, &ctx->scratch, count, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = fabs(values[i]) < 1e-20 ? 0 : (float)values[i]; /* no slow subnormals */
    return copy;
}

radial_status density_allow_single(radial_context *ctx, const struct components *c,
                                   struct density *density) {
    if (c->d < FEWEST_SINGLE_INPUTS)
        return RADIAL_OK;
    for (size_t j = 0; j < c->k; j++)
        density->condition = fmax(density->condition, condition_of(c, density, j));
    if (density->condition > WORST_SINGLE_CONDITION || density->metric.expansion.linear ||
        whitens_once(density))
        return RADIAL_OK;
    density->narrow_factors =
        c->diagonal ? narrow_copy(ctx, c->k * c->d, density->scales)
                    : narrow_copy(ctx, covariance_count(c) * covariance_size(c), density->factors);
    density->narrow_offsets = narrow_copy(ctx, c->k * c->d, density->offsets);
    return ctx->status;
}

size_t density_work_count(const struct density *density) {
    return max_size(density->d * TILE_STRIDE, missing_work_count(&density->missing));
}

size_t density_cost(const struct density *density) {
    size_t d = density->d;
    size_t triangles = density->diagonal ? 0 : whitens_once(density) ? 1 : density->k;
    return density->k * (2 * d + 24) + (triangles + 2 * density->missing.k) * d * d / 2;
}

struct density_rows density_rows(const struct density *density, enum isa isa,
                                 const struct tile *tile, double *work) {
    bool narrow = density->narrow_factors &&
                  gaussian_kernels(isa)->narrow(density->d, tile->padded, tile->x, work);
    return (struct density_rows){tile->padded, narrow ? work : tile->x, narrow};
}

void density_measure(const struct density *density, enum isa isa, struct density_rows rows,
                     size_t j, double *q) {
    const struct gaussian_kernels *kernels = gaussian_kernels(isa);
    size_t d = density->d;
    size_t matrix = density->shared ? 0 : j * d * d;
    if (rows.narrow && density->diagonal)
        products_kernels(isa)->narrow_distances(d, density->narrow_factors + j * d,
                                                density->narrow_offsets + j * d, rows.padded,
                                                rows.x, q);
    else if (rows.narrow)
        kernels->narrow_mahalanobis(d, density->narrow_factors + matrix,
                                    density->narrow_offsets + j * d, rows.padded, rows.x, q);
    else if (density->diagonal)
        products_kernels(isa)->distances(1, d, density->scales + j * d, density->offsets + j * d,
                                         rows.padded, rows.x, q);
    else
        kernels->mahalanobis(d, density->factors + matrix, density->offsets + j * d, rows.padded,
                             rows.x, q);
}

static void measure_complete(const struct density *density, enum isa isa, const struct tile *tile,
                             double *q, double *work) {
    size_t k = density->k;
    size_t d = density->d;
    struct density_rows rows = density_rows(density, isa, tile, work);
    if (d == 0) {
        memset(q, 0, k * TILE_STRIDE * sizeof *q);
    } else if (whitens_once(density)) {
        products_kernels(isa)->combine(d, d, density->factors, d, rows.padded, rows.x, false, work);
        metric_distances(&density->metric, isa, 0, k, rows.padded, work, q);
    } else if (density->diagonal && !rows.narrow) {
        metric_distances(&density->metric, isa, 0, k, rows.padded, rows.x, q);
    } else {
        for (size_t j = 0; j < k; j++)
            density_measure(density, isa, rows, j, q + j * TILE_STRIDE);
    }
}

/* Each component measures the rows as it would complete them. */
static void measure_incomplete(const struct density *density, enum isa isa, const struct tile *tile,
                               double *q, double *volumes, double *work) {
    const struct missing_kernels *kernels = missing_kernels(isa);
    struct incomplete rows;
    double distances[TILE_ROWS];
    kernels->gather(density->d, tile, work, &rows);
    for (size_t j = 0; j < density->k; j++) {
        if (j % MAX_LANES == 0)
            kernels->complete(&density->missing, j, density->k, &rows, NULL);
        incomplete_fill(&rows, j % MAX_LANES, rows.x);
        density_measure(density, isa, (struct density_rows){rows.padded, rows.x}, j, distances);
        for (size_t i = 0; i < rows.count; i++) {
            size_t cell = j * TILE_STRIDE + rows.places[i];
            double volume = rows.volumes[i * MAX_LANES + j % MAX_LANES];
            q[cell] = volumes ? distances[i] : distances[i] + volume;
            if (volumes)
                volumes[cell] = volume;
        }
    }
}

void density_distances_apart(const struct density *density, enum isa isa, const struct tile *tile,
                             double *q, double *volumes, double *work) {
    measure_complete(density, isa, tile, q, work);
    if (tile->has_missing && volumes)
        memset(volumes, 0, density->k * TILE_STRIDE * sizeof *volumes);
    if (tile->has_missing && density->d > 0)
        measure_incomplete(density, isa, tile, q, volumes, work);
}

void density_distances(const struct density *density, enum isa isa, const struct tile *tile,
                       double *q, double *work) {
    density_distances_apart(density, isa, tile, q, NULL, work);
}
