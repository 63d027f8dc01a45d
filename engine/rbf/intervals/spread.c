#include "rbf/intervals/spread.h"

#include "rbf/model.h"

radial_status rbf_set_spread(radial_context *ctx, radial_rbf *net,
                             const radial_rbf_parameters *parameters, const double *powers) {
    struct pool *pool = &net->object.pool;
    struct old_spread *spread = &net->spread;
    const struct network *n = &spread->network;
    size_t outputs = net->network.outputs;
    if (parameters->slopes || !parameters->centers || !parameters->widths || !parameters->weights)
        return fail(ctx, RADIAL_INVALID, "the spread does not fit the network");
    TRY(network_of_parameters(ctx, pool, parameters, &spread->network));
    TRY(layer_prepare(ctx, pool, n, net->centre, &spread->layer));
    double *row = SCRATCH(ctx, double, outputs);
    double total = 0;
    spread->powers = pool_copy(ctx, pool, powers, outputs, sizeof *powers);
    spread->means = NEW(ctx, pool, double, outputs);
    TRY(ctx->status);
    for (size_t j = 0; j < n->units; j++) {
        double weight = n->weights[j * n->outputs + 1];
        total += weight;
        rbf_features_row(net, n->centers + j * n->d, row);
        for (size_t o = 0; o < outputs && weight > 0; o++)
            spread->means[o] += weight / total * (row[o] - spread->means[o]);
    }
    return RADIAL_OK;
}

size_t spread_work_count(const struct old_spread *spread) {
    return layer_work_count(&spread->layer) + spread->layer.outputs * TILE_STRIDE;
}

void spread_halves(const struct old_spread *spread, enum isa isa, double level,
                   const struct tile *tile, const double *middles, double *halves, double *work) {
    double *ratio = work + layer_work_count(&spread->layer);
    layer_outputs(&spread->layer, isa, tile, ratio, work);
    for (size_t o = 0; 2 * o < spread->layer.outputs; o++, ratio += 2 * TILE_STRIDE) {
        double factor = pow(-log1p(-level), spread->powers[o]);
        for (size_t t = 0, cell = o * TILE_STRIDE; t < tile->rows; t++, cell++) {
            double reach = sqrt(spread->layer.bias[2 * o + 1]) * (middles[cell] - spread->means[o]);
            halves[cell] = factor * sqrt(ratio[t] + reach * reach) / sqrt(ratio[TILE_STRIDE + t]);
        }
    }
}
