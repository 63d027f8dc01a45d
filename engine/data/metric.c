#include "data/metric.h"

#include "core/linalg.h"

#include <float.h>
#include <math.h>

/* Multiplying out halves the work, but leaves q an error of about DBL_EPSILON |offsets|^2. */
#define FARTHEST_EXPANDED 1e4
enum { FEWEST_EXPANDED = 3 }; /* centres, and inputs */

/* Every centre's scales must be a multiple of the first's. */
static bool can_expand(size_t count, size_t d, const double *scales, const double *offsets) {
    for (size_t j = 0; j < count; j++) {
        double factor = scales[j * d] / scales[0];
        for (size_t a = 0; a < d; a++)
            if (!(fabs(factor * scales[a] - scales[j * d + a]) <=
                  4 * DBL_EPSILON * scales[j * d + a]))
                return false;
        if (!(dot(d, offsets + j * d, offsets + j * d) <= FARTHEST_EXPANDED && factor > 1e-50 &&
              factor < 1e50))
            return false;
    }
    return count >= FEWEST_EXPANDED && d >= FEWEST_EXPANDED;
}

radial_status metric_prepare(radial_context *ctx, struct pool *pool, size_t count, size_t d,
                             const double *scales, const double *offsets, struct metric *out) {
    *out = (struct metric){d, scales, offsets};
    if (!can_expand(count, d, scales, offsets))
        return ctx->status;
    double *linear = pool_raw(ctx, pool, count * (d + 2), sizeof *linear);
    TRY(ctx->status);
    double *factors = linear + count * d;
    double *constants = factors + count;
    for (size_t j = 0; j < count; j++) {
        factors[j] = pow(scales[j * d] / scales[0], 2);
        constants[j] = dot(d, offsets + j * d, offsets + j * d);
        for (size_t i = j * d; i < (j + 1) * d; i++)
            linear[i] = -2 * scales[i] * offsets[i];
    }
    out->expansion = (struct expansion){scales, factors, linear, constants};
    return RADIAL_OK;
}

void metric_distances(const struct metric *metric, enum isa isa, size_t first, size_t count,
                      size_t rows, const double *x, double *q) {
    const struct products_kernels *products = products_kernels(isa);
    size_t d = metric->d;
    if (metric->expansion.linear)
        products->expanded_distances(first, count, d, &metric->expansion, rows, x, q);
    else
        products->distances(count, d, metric->scales + first * d, metric->offsets + first * d, rows,
                            x, q);
}
