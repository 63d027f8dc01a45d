#include "rbf/interpolate/surface.h"

#include "rbf/model.h"

const double quantile_levels[QUANTILES] = {0.25, 0.5, 0.8, 0.9, 0.95, 0.99};

enum { OUTPUTS_AT_ONCE = 8 };

radial_status surface_allocate(radial_context *ctx, struct pool *pool, struct surface *s) {
    size_t patches = s->partition.cell_count;
    s->partition.nodes = NEW(ctx, pool, struct node, s->partition.node_count);
    s->sites = NEW(ctx, pool, double, s->site_count * s->d);
    s->site_weights = NEW(ctx, pool, double, s->site_count);
    s->patches = NEW(ctx, pool, struct patch, patches);
    s->members = NEW(ctx, pool, uint32_t, patches * s->size);
    s->weights = NEW(ctx, pool, double, (patches * s->outputs * patch_length(s->size, s->d)));
    s->deviations = NEW(ctx, pool, double, (patches * s->outputs));
    s->quantiles = NEW(ctx, pool, double, s->outputs *QUANTILES);
    return ctx->status;
}

radial_status rbf_set_surface(radial_context *ctx, radial_rbf *net, struct surface *s) {
    s->centers = pool_raw(ctx, &net->object.pool, s->site_count * s->d, sizeof(double));
    TRY(ctx->status);
    for (size_t j = 0; j < s->site_count; j++)
        for (size_t a = 0; a < s->d; a++)
            s->centers[j * s->d + a] = s->sites[j * s->d + a] / s->scales[a] + net->centre[a];
    net->layer.surface = s;
    return RADIAL_OK;
}

void surface_parameters(const struct surface *s, radial_rbf_parameters *p) {
    p->units = s->site_count;
    p->centers = s->centers;
    p->widths = p->weights = p->bias = p->slopes = NULL;
}

/* The sums over patches of w and w s, and of their derivatives, for some of the outputs. */
struct blend {
    const struct surface *surface;
    const struct patch_kernels *kernels;
    const double *u;
    size_t first, count;
    bool has_gradients;
    double weight, weight_slopes[PATCH_INPUTS];
    double values[OUTPUTS_AT_ONCE], gradients[OUTPUTS_AT_ONCE * PATCH_INPUTS];
};

static void add_patch(void *user, size_t p, double weight, const double *slopes) {
    struct blend *b = user;
    const struct surface *s = b->surface;
    const struct patch *patch = &s->patches[p];
    double values[OUTPUTS_AT_ONCE];
    double gradients[OUTPUTS_AT_ONCE * PATCH_INPUTS];
    b->kernels->evaluate(
        &(struct patch_point){s->size, s->d, patch->basis, 1 / (patch->width * patch->width),
                              s->sites, s->members + p * s->size, b->u},
        b->count, s->weights + (p * s->outputs + b->first) * patch_length(s->size, s->d), values,
        b->has_gradients ? gradients : NULL);
    b->weight += weight;
    for (size_t o = 0; o < b->count; o++)
        b->values[o] += weight * values[o];
    for (size_t a = 0; a < s->d && b->has_gradients; a++) {
        b->weight_slopes[a] += slopes[a];
        for (size_t o = 0; o < b->count; o++)
            b->gradients[o * s->d + a] += weight * gradients[o * s->d + a] + slopes[a] * values[o];
    }
}

void surface_add(const struct surface *s, enum isa isa, const double *x, size_t stride, double *out,
                 double *gradients) {
    size_t d = s->d;
    double u[PATCH_INPUTS];
    for (size_t a = 0; a < d; a++)
        u[a] = x[a * stride] * s->scales[a];
    for (size_t first = 0; first < s->outputs; first += OUTPUTS_AT_ONCE) {
        struct blend b = {s,
                          patch_kernels(isa),
                          u,
                          first,
                          min_size(OUTPUTS_AT_ONCE, s->outputs - first),
                          gradients != NULL};
        partition_visit(&s->partition, u, add_patch, &b);
        for (size_t o = 0; o < b.count; o++) {
            double value = b.values[o] / b.weight;
            if (out)
                out[(first + o) * stride] += value;
            for (size_t a = 0; gradients && a < d; a++)
                gradients[(first + o) * d + a] +=
                    (b.gradients[o * d + a] - value * b.weight_slopes[a]) / b.weight * s->scales[a];
        }
    }
}

void surface_add_tile(const struct surface *s, enum isa isa, const struct tile *tile, double *out,
                      double *gradients) {
    for (size_t t = 0; t < tile->rows; t++)
        surface_add(s, isa, tile->x + t, TILE_STRIDE, out ? out + t : NULL,
                    gradients ? gradients + t * s->outputs * s->d : NULL);
}

void surface_add_row(const radial_rbf *net, const double *x, double *out) {
    double centred[PATCH_INPUTS];
    for (size_t a = 0; a < net->layer.surface->d; a++)
        centred[a] = isnan(x[a]) ? 0 : x[a] - net->centre[a];
    surface_add(net->layer.surface, net->isa, centred, 1, out, NULL);
}

size_t surface_cost(const struct surface *s) {
    return s ? s->size * s->d * (100 + s->outputs) : 0;
}
