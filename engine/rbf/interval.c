/* Prediction intervals. */
#include "data/sweep.h"
#include "rbf/interpolate/surface.h"
#include "rbf/model.h"

struct intervals {
    const radial_rbf *net;
    struct layer spread;
    enum isa isa;
    double rarity;    /* -ln(1 - level) */
    double **columns; /* lower and upper, for each output */
};

static void bound_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct intervals *in = job;
    size_t outputs = in->net->layer.outputs;
    double *middle = work + layer_work_count(&in->net->layer);
    double *ratio = middle + outputs * TILE_STRIDE;
    (void)sums;
    layer_outputs(&in->net->layer, in->isa, tile, middle, work);
    layer_outputs(&in->spread, in->isa, tile, ratio, work);
    for (size_t o = 0; o < outputs; o++, middle += TILE_STRIDE, ratio += 2 * TILE_STRIDE) {
        double mean = in->net->means[o];
        double factor = pow(in->rarity, in->net->powers[o]);
        for (size_t t = 0; t < tile->rows; t++) {
            double reach = sqrt(in->spread.bias[2 * o + 1]) * (middle[t] - mean);
            double half = factor * sqrt(ratio[t] + reach * reach) / sqrt(ratio[TILE_STRIDE + t]);
            in->columns[2 * o][tile->first + t] = middle[t] - half;
            in->columns[2 * o + 1][tile->first + t] = middle[t] + half;
        }
    }
}

/* "lower" and "upper"; with several targets, "mass_lower" and so on. */
static const char **bound_names(radial_context *ctx, const radial_rbf *net) {
    size_t outputs = net->network.outputs;
    const char **names = SCRATCH(ctx, const char *, 2 * outputs);
    for (size_t i = 0; names && i < 2 * outputs; i++) {
        const char *side = i % 2 ? "upper" : "lower";
        names[i] = outputs == 1
                       ? side
                       : pool_format(ctx, &ctx->scratch, "%s_%s", net->target_names[i / 2], side);
    }
    return names;
}

static radial_status interval(radial_context *ctx, const radial_rbf *net,
                              const radial_dataset *data, double level, radial_dataset **out) {
    size_t outputs = net->network.outputs;
    if (rbf_classifies(net))
        return fail(ctx, RADIAL_INVALID, "a classifier has probabilities, not intervals");
    if (!(level > 0 && level < 1))
        return fail(ctx, RADIAL_INVALID, "the level must lie between 0 and 1, such as 0.9, not %g",
                    level);
    if (net->spread.outputs == 0 && !net->layer.surface)
        return fail(ctx, RADIAL_INVALID,
                    "this network has no intervals: it was given, or fitted to too few rows");
    struct intervals in = {net, .isa = ctx->isa, .rarity = -log1p(-level),
                           .columns = SCRATCH(ctx, double *, 2 * outputs)};
    const char **names = bound_names(ctx, net);
    struct view view;
    TRY(rbf_view(ctx, net, data, 0, &view));
    *out = dataset_of_numbers(ctx, data->rows, names, 2 * outputs, in.columns);
    if (net->layer.surface)
        return surface_bounds(ctx, net, data, level, in.columns);
    TRY(layer_prepare(ctx, &ctx->scratch, &net->spread, net->centre, &in.spread));
    return sweep(
        ctx,
        &(struct sweep){&view, bound_tile, &in,
                        .work_count = layer_work_count(&net->layer) + 3 * outputs * TILE_STRIDE,
                        .cost = layer_cost(&net->layer) + layer_cost(&in.spread)},
        NULL);
}

radial_status radial_rbf_interval(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, double level, radial_dataset **out) {
    return CALL_MAKING(ctx, out, interval(ctx, net, data, level, out));
}
