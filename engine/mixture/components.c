#include "mixture/components.h"

#include "core/linalg.h"

#include <string.h>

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

radial_status components_of_centres(radial_context *ctx, const struct view *view, size_t k,
                                    const double *means, double error, struct components *out) {
    size_t d = view->inputs;
    *out =
        (struct components){k, d, .shared = true, .diagonal = true, .free_parameters = k * d + 1};
    TRY(components_allocate(ctx, &ctx->scratch, out));
    memcpy(out->means, means, k * d * sizeof *means);
    double spread = dot(k * d, means, means) / (double)(k * d); /* the view is centred */
    double variance = error / view->weight / (double)d;
    if (variance < 1e-26 * spread) /* only rounding: every row is a centre */
        variance = 1e-12 * spread;
    for (size_t j = 0; j < k; j++)
        out->weights[j] = 1 / (double)k;
    for (size_t a = 0; a < d; a++)
        out->covariances[a] = variance > 0 ? variance : 1;
    return RADIAL_OK;
}
