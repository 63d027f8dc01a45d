/*
 * The slopes of a network's outputs. With q = |x s - offsets|^2 for each unit, the slope along
 * input a is the sum over units of 2 weight phi'(q) s_a (x_a s_a - offset_a), which is x_a times
 * one product with phi', less another.
 */
#include "data/sweep.h"
#include "kernels/products.h"
#include "rbf/model.h"

struct sloping {
    const radial_rbf *net;
    enum isa isa;
    double *factors; /* (outputs x d x 2) x units: those of the two products */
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

/* Fills the first rows of 2 x outputs x d columns of `products`. */
static void sum_units(const struct sloping *job, const struct tile *strip, double *products,
                      double *work) {
    const struct layer *layer = &job->net->layer;
    size_t columns = 2 * layer->outputs * layer->d;
    double *slopes = work + LAYER_WORK_COUNT;
    for (size_t j = 0; j == 0 || j < layer->units; j += UNITS_AT_ONCE) {
        size_t count = min_size(UNITS_AT_ONCE, layer->units - j);
        layer_activations(layer, job->isa, j, count, strip, work, slopes);
        products_kernels(job->isa)->combine(columns, count, job->factors + j, layer->units,
                                            strip->padded, slopes, j > 0, products);
    }
}

static void slope_tile(const void *user, const struct tile *tile, double *sums, double *work) {
    const struct sloping *job = user;
    const struct layer *layer = &job->net->layer;
    size_t d = layer->d;
    size_t size = layer->outputs * d;
    double *products = work + 2 * LAYER_WORK_COUNT;
    double *out = job->out + tile->first * size;
    (void)sums;
    for (size_t first = 0; first < tile->rows; first += TILE_PADDING) {
        size_t rows = min_size(TILE_PADDING, tile->rows - first);
        sum_units(job, &(struct tile){.padded = TILE_PADDING, .x = tile->x + first}, products,
                  work);
        for (size_t i = 0; i < size; i++) {
            const double *x = tile->x + i % d * TILE_STRIDE + first;
            const double *pair = products + 2 * i * TILE_STRIDE;
            for (size_t t = 0; t < rows; t++)
                out[(first + t) * size + i] =
                    layer->slopes[i] + x[t] * pair[t] - pair[TILE_STRIDE + t];
        }
    }
    if (!rbf_classifies(job->net))
        return;
    layer_outputs(layer, job->isa, tile, products, work);
    basis_kernels(job->isa)->softmax(layer->outputs, tile->padded, products, NULL);
    for (size_t t = 0; t < tile->rows; t++)
        through_softmax(layer->outputs, d, products + t, out + t * size);
}

static radial_status gradient(radial_context *ctx, const radial_rbf *net,
                              const radial_dataset *data, double *out) {
    const struct layer *layer = &net->layer;
    size_t d = layer->d;
    size_t size = layer->outputs * d;
    struct view view;
    TRY(rbf_view(ctx, net, data, 0, &view));
    struct sloping job = {
        net, ctx->isa, pool_raw(ctx, &ctx->scratch, 2 * size * layer->units, sizeof(double)), out};
    TRY(ctx->status);
    for (size_t i = 0; i < size; i++) {
        const double *weights = layer->weights + i / d * layer->units;
        double *pair = job.factors + 2 * i * layer->units;
        for (size_t j = 0, cell = i % d; j < layer->units; j++, cell += d) {
            pair[j] = 2 * weights[j] * layer->scales[cell] * layer->scales[cell];
            pair[layer->units + j] = 2 * weights[j] * layer->scales[cell] * layer->offsets[cell];
        }
    }
    return sweep(ctx,
                 &(struct sweep){&view, slope_tile, &job,
                                 .work_count = 2 * LAYER_WORK_COUNT + 2 * size * TILE_STRIDE,
                                 .cost = layer_cost(layer) + 2 * size * (layer->units + 8)},
                 NULL);
}

radial_status radial_rbf_gradient(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, double *out) {
    return CALL(ctx, gradient(ctx, net, data, out));
}
