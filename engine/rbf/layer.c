#include "rbf/layer.h"

#include "core/linalg.h"
#include "rbf/interpolate/surface.h"

radial_status layer_prepare(radial_context *ctx, struct pool *pool, const struct network *net,
                            const double *shift, struct layer *out) {
    size_t d = net->d;
    *out = (struct layer){net->units,
                          d,
                          net->outputs,
                          net->basis,
                          net->tail,
                          .scales = NEW(ctx, pool, double, (net->units * d)),
                          .offsets = NEW(ctx, pool, double, (net->units * d)),
                          .weights = NEW(ctx, pool, double, net->units * net->outputs),
                          .bias = pool_copy(ctx, pool, net->bias, net->outputs, sizeof(double)),
                          .slopes = NEW(ctx, pool, double, d * net->outputs)};
    TRY(ctx->status);
    for (size_t j = 0; j < net->units; j++)
        for (size_t a = 0, i = j * d; a < d; a++, i++) {
            out->scales[i] = 1 / net->widths[i];
            out->offsets[i] = (net->centers[i] - (shift ? shift[a] : 0)) * out->scales[i];
        }
    transpose(net->units, net->outputs, net->weights, out->weights);
    transpose(d, net->outputs, net->slopes, out->slopes);
    return metric_prepare(ctx, pool, net->units, d, out->scales, out->offsets, &out->metric);
}

void layer_activations(const struct layer *layer, enum isa isa, size_t first, size_t count,
                       const struct tile *tile, double *phi, double *slopes) {
    metric_distances(&layer->metric, isa, first, count, tile->padded, tile->x, phi);
    basis_kernels(isa)->activate(layer->basis, count, tile->padded, phi, slopes);
}

void layer_outputs(const struct layer *layer, enum isa isa, const struct tile *tile, double *out,
                   double *work) {
    const struct products_kernels *products = products_kernels(isa);
    for (size_t o = 0; o < layer->outputs; o++)
        for (size_t t = 0; t < tile->padded; t++)
            out[o * TILE_STRIDE + t] = layer->bias[o];
    if (layer->surface)
        surface_add_tile(layer->surface, isa, tile, out, NULL);
    if (layer->tail == TAIL_LINEAR)
        products->combine(layer->outputs, layer->d, layer->slopes, layer->d, tile->padded, tile->x,
                          true, out);
    if (layer->basis == BASIS_GAUSSIAN && layer->outputs == 1 && layer->metric.expansion.linear) {
        products->add_gaussians(layer->units, layer->d, &layer->metric.expansion, layer->weights,
                                tile->padded, tile->x, out);
        return;
    }
    /* A few units on a few rows at a time, so that their activations stay in the nearest cache. */
    size_t step = layer->units <= 8 ? tile->padded : TILE_PADDING;
    for (size_t t = 0; t < tile->padded; t += step)
        for (size_t j = 0; j < layer->units; j += UNITS_AT_ONCE) {
            size_t count = min_size(UNITS_AT_ONCE, layer->units - j);
            layer_activations(layer, isa, j, count,
                              &(struct tile){.padded = step, .x = tile->x + t}, work, NULL);
            products->combine(layer->outputs, count, layer->weights + j, layer->units, step, work,
                              true, out + t);
        }
}

size_t layer_cost(const struct layer *layer) {
    return layer->units * (2 * layer->d + 16 + layer->outputs) + layer->d * layer->outputs +
           surface_cost(layer->surface);
}

size_t layer_work_count(const struct layer *layer) {
    return (UNITS_AT_ONCE + 2 * layer->d) * TILE_STRIDE;
}
