#include "rbf/interpolate/surface.h"

#include "rbf/model.h"

#include <string.h>

const double quantile_levels[QUANTILES] = {0.25, 0.5, 0.8, 0.9, 0.95, 0.99};

enum { OUTPUTS_AT_ONCE = 4, MOST_WAITING = 8, CACHE_LINE = 64 };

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

void patch_values(const struct surface *s, enum isa isa, size_t p, const double *u, size_t first,
                  size_t count, double *values, double *gradients) {
    const struct patch *patch = &s->patches[p];
    struct patch_point point = {s->size,
                                s->d,
                                patch->basis,
                                1 / (patch->width * patch->width),
                                s->sites,
                                s->members + p * s->size,
                                u};
    patch_kernels(isa)->evaluate(
        &point, count, s->weights + (p * s->outputs + first) * patch_length(s->size, s->d), values,
        gradients);
}

/*
 * The sums over patches of w and w s, and of their derivatives, at one point and for some of the
 * outputs. A large surface is far from the cache, so a patch that is found is only prefetched, and
 * waits until the next point's have been found too.
 */
struct blend {
    const struct surface *surface;
    enum isa isa;
    size_t first, count;
    bool has_gradients;
    double u[PATCH_INPUTS];
    struct sums {
        double weight, weight_slopes[PATCH_INPUTS];
        double values[OUTPUTS_AT_ONCE], gradients[OUTPUTS_AT_ONCE * PATCH_INPUTS];
    } sums;
    size_t waiting_count;
    struct waiting {
        size_t patch;
        double weight, slopes[PATCH_INPUTS];
    } waiting[MOST_WAITING];
};

static void add_waiting(struct blend *b) {
    size_t d = b->surface->d;
    struct sums *sums = &b->sums;
    for (const struct waiting *w = b->waiting; w < b->waiting + b->waiting_count; w++) {
        double values[OUTPUTS_AT_ONCE] = {0};
        double gradients[OUTPUTS_AT_ONCE * PATCH_INPUTS] = {0};
        patch_values(b->surface, b->isa, w->patch, b->u, b->first, b->count, values,
                     b->has_gradients ? gradients : NULL);
        sums->weight += w->weight;
        for (size_t o = 0; o < b->count; o++)
            sums->values[o] += w->weight * values[o];
        for (size_t a = 0; a < d && b->has_gradients; a++) {
            sums->weight_slopes[a] += w->slopes[a];
            for (size_t o = 0; o < b->count; o++)
                sums->gradients[o * d + a] +=
                    w->weight * gradients[o * d + a] + w->slopes[a] * values[o];
        }
    }
    b->waiting_count = 0;
}

static void prefetch(const void *start, size_t bytes) {
    for (size_t i = 0; i < bytes; i += CACHE_LINE)
        __builtin_prefetch((const char *)start + i);
}

static void queue_patch(void *user, size_t p, double weight, const double *slopes) {
    struct blend *b = user;
    const struct surface *s = b->surface;
    size_t length = patch_length(s->size, s->d);
    if (b->waiting_count == MOST_WAITING)
        add_waiting(b);
    struct waiting *w = &b->waiting[b->waiting_count++];
    *w = (struct waiting){p, weight};
    memcpy(w->slopes, slopes, sizeof w->slopes);
    prefetch(&s->patches[p], 1);
    prefetch(s->members + p * s->size, s->size * sizeof *s->members);
    prefetch(s->weights + (p * s->outputs + b->first) * length, length * sizeof(double));
}

static void blend_begin(struct blend *b, const double *x, size_t stride) {
    for (size_t a = 0; a < b->surface->d; a++)
        b->u[a] = x[a * stride] * b->surface->scales[a];
    b->sums = (struct sums){0};
    b->waiting_count = 0;
    partition_visit(&b->surface->partition, b->u, queue_patch, b);
}

static void blend_end(struct blend *b, size_t row, size_t stride, double *out, double *gradients) {
    const struct surface *s = b->surface;
    const struct sums *sums = &b->sums;
    add_waiting(b);
    for (size_t o = 0; o < b->count; o++) {
        double value = sums->values[o] / sums->weight;
        if (out)
            out[(b->first + o) * stride + row] += value;
        for (size_t a = 0; gradients && a < s->d; a++)
            gradients[(row * s->outputs + b->first + o) * s->d + a] +=
                (sums->gradients[o * s->d + a] - value * sums->weight_slopes[a]) / sums->weight *
                s->scales[a];
    }
}

/* The columns of `x` and of `out` are `stride` apart. */
static void add_rows(const struct surface *s, enum isa isa, size_t rows, const double *x,
                     size_t stride, double *out, double *gradients) {
    struct blend blends[2];
    for (size_t first = 0; first < s->outputs; first += OUTPUTS_AT_ONCE) {
        for (struct blend *b = blends; b < blends + 2; b++) {
            b->surface = s;
            b->isa = isa;
            b->first = first;
            b->count = min_size(OUTPUTS_AT_ONCE, s->outputs - first);
            b->has_gradients = gradients != NULL;
        }
        for (size_t t = 0; t <= rows; t++) {
            if (t < rows)
                blend_begin(&blends[t % 2], x + t, stride);
            if (t > 0)
                blend_end(&blends[(t - 1) % 2], t - 1, stride, out, gradients);
        }
    }
}

void surface_add_tile(const struct surface *s, enum isa isa, const struct tile *tile, double *out,
                      double *gradients) {
    add_rows(s, isa, tile->rows, tile->x, TILE_STRIDE, out, gradients);
}

void surface_add_row(const radial_rbf *net, const double *x, double *out) {
    double centred[PATCH_INPUTS];
    for (size_t a = 0; a < net->layer.surface->d; a++)
        centred[a] = isnan(x[a]) ? 0 : x[a] - net->centre[a];
    add_rows(net->layer.surface, net->isa, 1, centred, 1, out, NULL);
}

size_t surface_cost(const struct surface *s) {
    return s ? s->size * s->d * (100 + s->outputs) : 0;
}
