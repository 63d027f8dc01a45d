#include "rbf/intervals/noise.h"

#include <string.h>

radial_status noise_new(radial_context *ctx, struct pool *pool, size_t fields, size_t d,
                        size_t outputs, size_t balls, struct noise *out) {
    size_t curved = d * outputs <= MOST_CURVES ? d : 0;
    *out = (struct noise){NEW(ctx, pool, struct output_noise, outputs),
                          curved,
                          balls,
                          NEW(ctx, pool, double, d),
                          NEW(ctx, pool, double, (balls * d)),
                          NEW(ctx, pool, double, balls)};
    struct curve *curves = NEW(ctx, pool, struct curve, (outputs * (curved + 1)));
    double *added = NEW(ctx, pool, double, 2 * outputs * fields);
    TRY(ctx->status);
    for (size_t o = 0; o < outputs; o++) {
        out->outputs[o].curves = curves + o * (curved + 1);
        out->outputs[o].unseen = added + 2 * o * fields;
        out->outputs[o].missing = added + (2 * o + 1) * fields;
    }
    return RADIAL_OK;
}

radial_status ball_metric(radial_context *ctx, const struct noise *noise, size_t d,
                          struct metric *out) {
    double *scales = SCRATCH(ctx, double, (noise->balls * d));
    TRY(ctx->status);
    for (size_t j = 0; j < noise->balls; j++)
        memcpy(scales + j * d, noise->scales, d * sizeof *scales);
    return metric_prepare(ctx, &ctx->scratch, noise->balls, d, scales, noise->centres, out);
}
