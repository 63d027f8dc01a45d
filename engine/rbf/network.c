#include "rbf/network.h"

#include <math.h>
#include <string.h>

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
    struct warps *w = &net->warps;
    net->centers = NEW(ctx, pool, double, net->units * net->d);
    net->widths = NEW(ctx, pool, double, net->units * net->d);
    net->weights = NEW(ctx, pool, double, network_weight_rows(net) * net->outputs);
    if (w->count > 0) {
        size_t knots = w->starts[net->d];
        w->starts = pool_copy(ctx, pool, w->starts, net->d + 1, sizeof(size_t));
        w->knots = pool_copy(ctx, pool, w->knots, knots, sizeof(double));
        w->ends = pool_copy(ctx, pool, w->ends, w->count + 1, sizeof(size_t));
        w->shifts = pool_copy(ctx, pool, w->shifts, w->count * knots, sizeof(double));
    }
    TRY(ctx->status);
    net->bias = net->weights + net->units * net->outputs;
    net->slopes = net->bias + net->outputs;
    w->slopes = net->slopes + net->d * net->outputs;
    return RADIAL_OK;
}

static void put_units(const struct network *from, size_t first, struct network *to) {
    size_t d = to->d, outputs = to->outputs;
    memcpy(to->centers + first * d, from->centers, from->units * d * sizeof(double));
    memcpy(to->widths + first * d, from->widths, from->units * d * sizeof(double));
    memcpy(to->weights + first * outputs, from->weights, from->units * outputs * sizeof(double));
    for (size_t i = 0; i < (network_weight_rows(from) - from->units) * outputs; i++)
        to->bias[i] += from->bias[i]; /* and on into the slopes */
}

radial_status network_copy(radial_context *ctx, struct pool *pool, const struct network *net,
                           struct network *out) {
    struct network old = *net;
    *out = old;
    TRY(network_allocate(ctx, pool, out));
    put_units(&old, 0, out);
    return RADIAL_OK;
}

double network_reliance(const struct network *net, size_t input) {
    double squares = 0;
    for (size_t o = 0; o < net->outputs; o++) {
        squares += pow(net->slopes[input * net->outputs + o], 2);
        for (size_t j = 0; j < net->units; j++)
            squares += pow(net->weights[j * net->outputs + o] / net->widths[j * net->d + input], 2);
    }
    return squares;
}

void network_scale(struct network *net, const double *factors) {
    for (size_t i = 0; i < network_weight_rows(net); i++)
        for (size_t o = 0; o < net->outputs; o++)
            net->weights[i * net->outputs + o] *= factors[o];
}

radial_status network_add(radial_context *ctx, const struct network *a, const struct network *b,
                          struct network *out) {
    struct network first = *a, second = *b;
    *out = second;
    out->units += first.units;
    out->tail = first.tail > second.tail ? first.tail : second.tail;
    out->basis = second.units ? second.basis : first.basis;
    TRY(network_allocate(ctx, &ctx->scratch, out));
    put_units(&first, 0, out);
    put_units(&second, first.units, out);
    for (size_t i = 0; out->warps.count > 0 && i <= out->warps.count; i++)
        out->warps.ends[i] += first.units;
    return RADIAL_OK;
}
