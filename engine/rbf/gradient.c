/*
 * The slopes of a network's outputs. With q = |x s - offsets|^2 for each unit, the slope along
 * input a is the sum over units of 2 weight phi'(q) s_a (x_a s_a - offset_a), which is x_a times
 * one product with phi', less another. If all units have the same s, the first product is the same
 * for every input but for the factor s_a^2.
 */
#include "data/sweep.h"
#include "kernels/products.h"
#include "rbf/interpolate/surface.h"
#include "rbf/model.h"
#include "rbf/warp.h"
#include "rbf/widths.h"

#include <string.h>

struct sloping {
    const radial_rbf *net;
    enum isa isa;
    size_t firsts; /* first products for each output: d, or 1 */
    double
        *factors; /* outputs x (d + firsts) x units: those of the second products, then the first */
    double *out;
};

/* From the slopes of the logits to those of the probabilities: p_o (g_o - the sum of p g). */
static void through_softmax(size_t outputs, size_t d, const double *p, double *slopes) {
    for (size_t a = 0; a < d; a++) {
        double mean = 0;
        for (size_t o = 0; o < outputs; o++)
            mean += p[o * TILE_STRIDE] * slopes[o * d + a];
        for (size_t o = 0; o < outputs; o++)
            slopes[o * d + a] = p[o * TILE_STRIDE] * (slopes[o * d + a] - mean);
    }
}

static void level_out_of_range(const radial_rbf *net, size_t rows, const double *y,
                               double *slopes) {
    size_t d = net->layer.d;
    for (size_t t = 0; t < rows; t++)
        for (size_t o = 0; o < net->layer.outputs; o++, slopes += d)
            if (in_range(net, o, y[o * TILE_STRIDE + t]) != y[o * TILE_STRIDE + t])
                memset(slopes, 0, d * sizeof *slopes);
}

/* Fills a column of `products` for each row of factors. */
static void sum_units(const struct sloping *job, const struct layer_run *run, double *products,
                      double *work) {
    const struct layer *layer = &job->net->layer;
    size_t columns = layer->outputs * (layer->d + job->firsts);
    double *slopes = work + layer_work_count(layer);
    for (size_t j = run->first; j == run->first || j < run->end; j += UNITS_AT_ONCE) {
        size_t count = min_size(UNITS_AT_ONCE, run->end - j);
        layer_activations(layer, job->isa, j, count, &run->tile, work, slopes);
        products_kernels(job->isa)->combine(columns, count, job->factors + j, layer->units,
                                            run->tile.padded, slopes, j > run->first, products);
    }
}

/* Adds the slopes of run `index` along input a to their columns of `slopes`. */
static void add_slopes(const struct sloping *job, const struct tile *tile, size_t index,
                       const struct layer_run *run, size_t a, const double *products,
                       double *slopes) {
    const struct layer *layer = &job->net->layer;
    size_t d = layer->d;
    const double *x = run->tile.x + a * TILE_STRIDE;
    double scale = job->firsts == d ? 1 : layer->scales[a] * layer->scales[a];
    double stretch[TILE_ROWS]; /* the derivative of the warp's shift */
    for (size_t t = 0; t < tile->rows && index > 0; t++)
        warp_shift(&layer->warps, d, index - 1, a, tile->x[a * TILE_STRIDE + t], &stretch[t]);
    for (size_t o = 0, i = a; o < layer->outputs; o++, i += d) {
        const double *second = products + (o * (d + job->firsts) + a) * TILE_STRIDE;
        const double *first = second + (job->firsts == d ? d : d - a) * TILE_STRIDE;
        double *out = slopes + i * TILE_STRIDE;
        double linear = index == 0 ? layer->slopes[i]
                                   : layer->warps.slopes[(index - 1) * layer->outputs * d + i];
        if (index == 0) {
#pragma omp simd
            for (size_t t = 0; t < tile->rows; t++)
                out[t] = linear + (x[t] * scale * first[t] - second[t]);
            continue;
        }
#pragma omp simd
        for (size_t t = 0; t < tile->rows; t++) {
            double slope = x[t] * scale * first[t] - second[t];
            out[t] += slope + (slope + linear) * stretch[t];
        }
    }
}

static void slope_tile(const void *user, const struct tile *tile, double *sums, double *work) {
    const struct sloping *job = user;
    const struct layer *layer = &job->net->layer;
    size_t d = layer->d;
    size_t size = layer->outputs * d;
    double *slopes = work + 2 * layer_work_count(layer);
    double *products = slopes + size * TILE_STRIDE;
    double *out = job->out + tile->first * size;
    (void)sums;
    for (size_t index = 0; index <= layer->warps.count; index++) {
        struct layer_run run = layer_run(layer, job->isa, index, tile, NULL, work);
        sum_units(job, &run, products, work);
        for (size_t a = 0; a < d; a++)
            add_slopes(job, tile, index, &run, a, products, slopes);
    }
    for (size_t t = 0; t < tile->rows; t++)
        for (size_t i = 0; i < size; i++)
            out[t * size + i] = slopes[i * TILE_STRIDE + t];
    if (layer->surface)
        surface_add_tile(layer->surface, job->isa, tile, NULL, out);
    if (!rbf_classifies(job->net) && !job->net->ranges)
        return;
    layer_outputs(layer, job->isa, tile, products, work);
    if (job->net->ranges) {
        level_out_of_range(job->net, tile->rows, products, out);
        return;
    }
    basis_kernels(job->isa)->softmax(layer->outputs, tile->padded, products, NULL);
    for (size_t t = 0; t < tile->rows; t++)
        through_softmax(layer->outputs, d, products + t, out + t * size);
}

static void set_factors(const struct layer *layer, const struct sloping *job) {
    size_t d = layer->d;
    double *factor = job->factors;
    for (size_t o = 0; o < layer->outputs; o++) {
        const double *weights = layer->weights + o * layer->units;
        for (size_t row = 0; row < d + job->firsts; row++) {
            const double *scales = layer->scales + row % d;
            const double *others = row < d ? layer->offsets + row : scales;
            bool is_plain = row == d && job->firsts < d;
            for (size_t j = 0; j < layer->units; j++)
                *factor++ = 2 * weights[j] * (is_plain ? 1 : scales[j * d] * others[j * d]);
        }
    }
}

static radial_status gradient(radial_context *ctx, const radial_rbf *net,
                              const radial_dataset *data, double *out) {
    const struct layer *layer = &net->layer;
    struct sloping job = {net, ctx->isa, shares_widths(&net->network) ? 1 : layer->d, .out = out};
    size_t columns = layer->outputs * (layer->d + job.firsts);
    struct view view;
    TRY(rbf_view(ctx, net, data, 0, &view));
    job.factors = pool_raw(ctx, &ctx->scratch, columns * layer->units, sizeof(double));
    TRY(ctx->status);
    set_factors(layer, &job);
    return sweep(ctx,
                 &(struct sweep){&view, slope_tile, &job,
                                 .work_count = 2 * layer_work_count(layer) +
                                               (columns + layer->outputs * layer->d) * TILE_STRIDE,
                                 .cost = layer_cost(layer) + columns * (layer->units + 8)},
                 NULL);
}

static radial_status gradient_by_columns(radial_context *ctx, const radial_rbf *net,
                                         const radial_dataset *data, double *out) {
    size_t outputs = net->layer.outputs;
    double *slopes =
        net->layer.d == schema_row_width(net->inputs)
            ? out
            : pool_raw(ctx, &ctx->scratch, data->rows, outputs * net->layer.d * sizeof *out);
    TRY(ctx->status);
    TRY(gradient(ctx, net, data, slopes));
    return schema_chain_slopes(ctx, net->inputs, data, outputs, slopes, out);
}

radial_status radial_rbf_gradient(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, double *out) {
    return CALL(ctx, (net->encodes ? gradient_by_columns : gradient)(ctx, net, data, out));
}
