#include "rbf/network.h"

const struct basis_row basis_rows[BASIS_COUNT] = {
    [BASIS_GAUSSIAN] = {"gaussian", TAIL_NONE, true},
    [BASIS_MULTIQUADRIC] = {"multiquadric", TAIL_CONSTANT, true},
    [BASIS_INVERSE_MULTIQUADRIC] = {"inverse_multiquadric", TAIL_NONE, true},
    [BASIS_THIN_PLATE] = {"thin_plate", TAIL_LINEAR, false},
    [BASIS_CUBIC] = {"cubic", TAIL_LINEAR, false},
    [BASIS_MATERN] = {"matern", TAIL_NONE, true},
};

const struct tail_row tail_rows[TAIL_COUNT] = {{"none"}, {"constant"}, {"linear"}};

radial_status network_allocate(radial_context *ctx, struct pool *pool, struct network *net) {
    net->centers = NEW(ctx, pool, double, net->units * net->d);
    net->widths = NEW(ctx, pool, double, net->units * net->d);
    net->weights = NEW(ctx, pool, double, (net->units + 1 + net->d) * net->outputs);
    TRY(ctx->status);
    net->bias = net->weights + net->units * net->outputs;
    net->slopes = net->bias + net->outputs;
    return RADIAL_OK;
}
