#include "rbf/layer.h"

#include "core/linalg.h"
#include "kernels/knots.h"
#include "rbf/interpolate/surface.h"
#include "rbf/warp.h"

#include <math.h>
#include <string.h>

static radial_status prepare_warps(radial_context *ctx, struct pool *pool,
                                   const struct network *net, const double *shift,
                                   struct warps *out) {
    size_t d = net->d, size = d * net->outputs;
    *out = net->warps;
    if (out->count == 0)
        return RADIAL_OK;
    out->knots = pool_copy(ctx, pool, out->knots, out->starts[d], sizeof(double));
    out->slopes = NEW(ctx, pool, double, (out->count * size));
    TRY(ctx->status);
    for (size_t a = 0; a < d && shift; a++)
        for (size_t k = out->starts[a]; k < out->starts[a + 1]; k++)
            out->knots[k] -= shift[a];
    for (size_t i = 0; i < out->count; i++)
        transpose(d, net->outputs, net->warps.slopes + i * size, out->slopes + i * size);
    return RADIAL_OK;
}

static radial_status prepare_exponents(radial_context *ctx, struct pool *pool,
                                       struct layer *layer) {
    struct expansion q = layer->metric.expansion;
    size_t units = layer->units;
    if (layer->basis != BASIS_GAUSSIAN || layer->outputs > 1 || layer->warps.count > 0 || !q.linear)
        return RADIAL_OK;
    double *terms = NEW(ctx, pool, double, (units * (2 + layer->d)));
    TRY(ctx->status);
    memcpy(terms, q.factors, units * sizeof *terms);
    memcpy(terms + units, q.constants, units * sizeof *terms);
    memcpy(terms + 2 * units, q.linear, units * layer->d * sizeof *terms);
    for (size_t i = 0; i < units * (2 + layer->d); i++)
        terms[i] *= -M_LOG2E / 2;
    layer->exponents = (struct expansion){q.scales, terms, terms + 2 * units, terms + units};
    return RADIAL_OK;
}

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
    TRY(prepare_warps(ctx, pool, net, shift, &out->warps));
    TRY(metric_prepare(ctx, pool, net->units, d, out->scales, out->offsets, &out->metric));
    return prepare_exponents(ctx, pool, out);
}

void layer_activations(const struct layer *layer, enum isa isa, size_t first, size_t count,
                       const struct tile *tile, double *phi, double *slopes) {
    metric_distances(&layer->metric, isa, first, count, tile->padded, tile->x, phi);
    basis_kernels(isa)->activate(layer->basis, count, tile->padded, phi, slopes);
}

struct layer_run layer_run(const struct layer *layer, enum isa isa, size_t run,
                           const struct tile *tile, double *out, double *work) {
    const struct warps *warps = &layer->warps;
    size_t d = layer->d;
    double *places = work + UNITS_AT_ONCE * TILE_STRIDE, *moved = places + d * TILE_STRIDE;
    if (run == 0)
        return (struct layer_run){0, warps->count ? warps->ends[0] : layer->units, *tile};
    struct layer_run units = {warps->ends[run - 1], warps->ends[run], *tile};
    const struct knots_kernels *kernels = knots_kernels(isa);
    for (size_t a = 0, i = 0; a < d; a++, i += TILE_STRIDE) {
        size_t count = knot_count(warps, a);
        if (run == 1 && count == 0)
            memcpy(moved + i, tile->x + i, tile->padded * sizeof *moved);
        if (count == 0)
            continue;
        if (run == 1)
            kernels->locate(warps->knots + warps->starts[a], count, tile->padded, tile->x + i,
                            places + i);
        kernels->interpolate(warp_shifts(warps, d, run - 1, a), count, tile->padded, places + i,
                             moved + i);
        if (out)
            products_kernels(isa)->combine(layer->outputs, 1,
                                           warps->slopes + (run - 1) * layer->outputs * d + a, d,
                                           tile->padded, moved + i, true, out);
#pragma omp simd
        for (size_t t = i; t < i + tile->padded; t++)
            moved[t] += tile->x[t];
    }
    units.tile.x = moved;
    return units;
}

static void add_units(const struct layer *layer, enum isa isa, const struct layer_run *run,
                      double *out, double *work) {
    const struct products_kernels *products = products_kernels(isa);
    const struct tile *tile = &run->tile;
    if (layer->exponents.linear) {
        products->add_gaussians(layer->units, layer->d, &layer->exponents, layer->weights,
                                tile->padded, tile->x, out);
        return;
    }
    /* A few units on a few rows at a time, so that their activations stay in the nearest cache. */
    size_t step = layer->units <= 8 ? tile->padded : TILE_PADDING;
    for (size_t j = run->first; j < run->end; j += UNITS_AT_ONCE)
        for (size_t t = 0; t < tile->padded; t += step) {
            size_t count = min_size(UNITS_AT_ONCE, run->end - j);
            layer_activations(layer, isa, j, count,
                              &(struct tile){.padded = step, .x = tile->x + t}, work, NULL);
            products->combine(layer->outputs, count, layer->weights + j, layer->units, step, work,
                              true, out + t);
        }
}

void layer_outputs(const struct layer *layer, enum isa isa, const struct tile *tile, double *out,
                   double *work) {
    for (size_t o = 0; o < layer->outputs; o++)
        for (size_t t = 0; t < tile->padded; t++)
            out[o * TILE_STRIDE + t] = layer->bias[o];
    if (layer->surface)
        surface_add_tile(layer->surface, isa, tile, out, NULL);
    if (layer->tail == TAIL_LINEAR)
        products_kernels(isa)->combine(layer->outputs, layer->d, layer->slopes, layer->d,
                                       tile->padded, tile->x, true, out);
    for (size_t i = 0; i <= layer->warps.count; i++) {
        struct layer_run run = layer_run(layer, isa, i, tile, out, work);
        add_units(layer, isa, &run, out, work);
    }
}

size_t layer_cost(const struct layer *layer) {
    return layer->units * (2 * layer->d + 16 + layer->outputs) +
           (1 + 8 * layer->warps.count) * layer->d * layer->outputs + surface_cost(layer->surface);
}

size_t layer_work_count(const struct layer *layer) {
    return (UNITS_AT_ONCE + 2 * layer->d) * TILE_STRIDE;
}
