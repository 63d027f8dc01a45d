#include "mixture/components.h"

radial_status components_allocate(radial_context *ctx, struct pool *pool, struct components *c) {
    c->weights = NEW(ctx, pool, double, c->k);
    c->means = NEW(ctx, pool, double, c->k * c->d);
    c->covariances = NEW(ctx, pool, double, covariance_count(c) * covariance_size(c));
    return ctx->status;
}

size_t components_free_parameters(const struct components *c) {
    size_t each = c->diagonal ? c->d : c->d * (c->d + 1) / 2;
    return c->free_parameters ? c->free_parameters
                              : c->k * (1 + c->d) - 1 + covariance_count(c) * each;
}
