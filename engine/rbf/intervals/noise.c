#include "rbf/intervals/noise.h"

#include <string.h>

radial_status noise_new(radial_context *ctx, struct pool *pool, size_t fields, size_t d,
                        size_t outputs, size_t balls, struct noise *out) {
    *out = (struct noise){NEW(ctx, pool, struct output_noise, outputs), balls,
                          NEW(ctx, pool, double, d), NEW(ctx, pool, double, (balls * d)),
                          NEW(ctx, pool, double, balls)};
    struct curve *curves = NEW(ctx, pool, struct curve, (outputs * (d + 1)));
    double *added = NEW(ctx, pool, double, 2 * outputs * fields);
    TRY(ctx->status);
    for (size_t o = 0; o < outputs; o++) {
        out->outputs[o].curves = curves + o * (d + 1);
        out->outputs[o].unseen = added + 2 * o * fields;
        out->outputs[o].missing = added + (2 * o + 1) * fields;
    }
    return RADIAL_OK;
}

void ball_distances(const struct noise *noise, size_t ball, size_t d, const struct tile *tile,
                    double *out) {
    memset(out, 0, tile->rows * sizeof *out);
    for (size_t a = 0; a < d; a++) {
        const double *x = tile->x + a * TILE_STRIDE;
        double scale = noise->scales[a], centre = noise->centres[ball * d + a];
#pragma omp simd
        for (size_t t = 0; t < tile->rows; t++)
            out[t] += (x[t] * scale - centre) * (x[t] * scale - centre);
    }
#pragma omp simd
    for (size_t t = 0; t < tile->rows; t++)
        out[t] = sqrt(out[t]);
}
