#include "kmeans/kmeans.h"

#define SAMPLE_TOLERANCE 1e-3

bool centres_settled(const struct view *view, const struct centres *centres, double tolerance) {
    return tolerance > 0 && centres->moved <= tolerance * centres->error / view->weight;
}

radial_status kmeans(radial_context *ctx, const struct view *view, size_t iterations,
                     struct random *random, struct centres *centres) {
    TRY(seed_in_time(ctx, view, 0, random, centres));
    struct pool mark = ctx->scratch;
    struct row_bounds *bounds = row_bounds_new(ctx, view, centres->k);
    for (size_t i = 0; i < iterations && !centres->late &&
                       (i == 0 || !centres_settled(view, centres, SAMPLE_TOLERANCE));
         i++)
        TRY(lloyd_step(ctx, view, bounds, centres));
    pool_rewind(&ctx->scratch, mark);
    return ctx->status;
}
