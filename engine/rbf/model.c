#include "rbf/model.h"

#include "core/fit.h"
#include "core/linalg.h"
#include "core/options.h"
#include "rbf/interpolate/surface.h"
#include "rbf/warp.h"

#include <string.h>

static radial_status check_sizes(radial_context *ctx, const radial_rbf_parameters *p) {
    if (p->units > RADIAL_MAX_SIZE)
        return fail(ctx, RADIAL_INVALID, "a network may have at most %d units, not %zu",
                    RADIAL_MAX_SIZE, p->units);
    if (p->inputs < 1 || p->inputs > RADIAL_MAX_INPUTS || p->outputs < 1 ||
        p->outputs > RADIAL_MAX_INPUTS)
        return fail(ctx, RADIAL_INVALID,
                    "a network must have from 1 to %d inputs and outputs, not %zu and %zu",
                    RADIAL_MAX_INPUTS, p->inputs, p->outputs);
    if (p->units > 0 && (!p->centers || !p->widths || !p->weights))
        return fail(ctx, RADIAL_INVALID, "a network needs centers, widths and weights");
    return ctx->status;
}

static radial_status take(radial_context *ctx, const char *what, const double *from, size_t count,
                          double *to) {
    if (!from || count == 0)
        return RADIAL_OK;
    memcpy(to, from, count * sizeof *to);
    return check_finite(ctx, what, from, count);
}

radial_status network_of_parameters(radial_context *ctx, struct pool *pool,
                                    const radial_rbf_parameters *p, struct network *net) {
    size_t basis = BASIS_GAUSSIAN;
    size_t needed = p->slopes ? TAIL_LINEAR : p->bias ? TAIL_CONSTANT : TAIL_NONE;
    size_t tail = needed;
    if (p->kernel)
        TRY(CHOOSE(ctx, "kernel", p->kernel, basis_rows, &basis));
    if (p->tail)
        TRY(CHOOSE(ctx, "tail", p->tail, tail_rows, &tail));
    *net = (struct network){p->units, p->inputs, p->outputs, (enum basis)basis, (enum tail)tail};
    TRY(warps_check(ctx, p));
    radial_rbf_warps w = p->warps; /* which network_allocate copies */
    if (w.count > 0)
        net->warps = (struct warps){w.count, (size_t *)w.starts, (double *)w.knots,
                                    (size_t *)w.ends, (double *)w.shifts};
    TRY(network_allocate(ctx, pool, net));
    TRY(take(ctx, "the slopes", w.slopes, w.count * net->d * net->outputs, net->warps.slopes));
    TRY(take(ctx, "the centers", p->centers, net->units * net->d, net->centers));
    TRY(take(ctx, "the widths", p->widths, net->units * net->d, net->widths));
    TRY(take(ctx, "the weights", p->weights, net->units * net->outputs, net->weights));
    TRY(take(ctx, "the bias", p->bias, net->outputs, net->bias));
    TRY(take(ctx, "the slopes", p->slopes, net->d * net->outputs, net->slopes));
    for (size_t i = 0; i < net->units * net->d; i++)
        if (!(net->widths[i] > 1e-300))
            return fail(ctx, RADIAL_INVALID, "the width of unit %zu must be positive",
                        i / net->d + 1);
    if ((tail < TAIL_CONSTANT && dot(net->outputs, net->bias, net->bias) > 0) ||
        (tail < TAIL_LINEAR && dot(net->d * net->outputs, net->slopes, net->slopes) > 0))
        return fail(ctx, RADIAL_INVALID, "the tail '%s' cannot have %s", tail_rows[tail].name,
                    needed == TAIL_LINEAR ? "slopes" : "a bias");
    return RADIAL_OK;
}

/* The padding repeats the last unit, so that it is as finite as that is. */
static radial_status lay_out_lanes(radial_context *ctx, radial_rbf *net, size_t run) {
    const struct network *n = &net->network;
    size_t first = run ? n->warps.ends[run - 1] : 0;
    size_t count = (n->warps.count ? n->warps.ends[run] : n->units) - first;
    size_t units = round_up(count, TILE_PADDING);
    double *centers = NEW(ctx, &net->object.pool, double, (units * (2 * n->d + n->outputs)));
    TRY(ctx->status);
    double *scales = centers + units * n->d;
    double *weights = scales + units * n->d;
    for (size_t j = 0; j < units; j++) {
        size_t unit = first + min_size(j, count - 1);
        for (size_t a = 0; a < n->d; a++) {
            centers[a * units + j] = n->centers[unit * n->d + a];
            scales[a * units + j] = net->layer.scales[unit * n->d + a];
        }
        for (size_t o = 0; o < n->outputs && j < count; o++)
            weights[o * units + j] = n->weights[unit * n->outputs + o];
    }
    net->lanes[run] =
        (struct unit_lanes){n->basis, units, n->d, n->outputs, centers, scales, weights};
    return RADIAL_OK;
}

radial_status rbf_finish(radial_context *ctx, radial_rbf *net,
                         const radial_rbf_parameters *parameters) {
    struct pool *pool = &net->object.pool;
    struct network *n = &net->network;
    TRY(check_sizes(ctx, parameters));
    if (schema_width(net->inputs) != parameters->inputs ||
        schema_width(net->targets) != parameters->outputs)
        return fail(ctx, RADIAL_INVALID, "the names do not fit %zu inputs and %zu outputs",
                    parameters->inputs, parameters->outputs);
    TRY(network_of_parameters(ctx, pool, parameters, n));
    net->encodes = schema_encodes(net->inputs);
    net->names = schema_feature_names(ctx, pool, net->inputs);
    net->target_names = schema_feature_names(ctx, pool, net->targets);
    net->centre = NEW(ctx, pool, double, n->d);
    TRY(ctx->status);
    TRY(take(ctx, "the origin", parameters->origin, n->d, net->centre));
    net->origin = parameters->origin ? net->centre : NULL;
    for (size_t i = 0; i < n->units * n->d && !net->origin; i++)
        net->centre[i % n->d] += n->centers[i] / (double)n->units;
    TRY(layer_prepare(ctx, pool, n, net->centre, &net->layer));
    for (size_t o = 0; o < n->outputs && !net->origin; o++)
        net->layer.bias[o] += dot(n->d, net->layer.slopes + o * n->d, net->centre);
    net->isa = ctx->isa;
    net->lanes = NEW(ctx, pool, struct unit_lanes, 1 + n->warps.count);
    for (size_t run = 0; run <= n->warps.count; run++)
        TRY(lay_out_lanes(ctx, net, run));
    return net->report ? RADIAL_OK : report_unfitted(ctx, pool, "given", &net->report);
}

static radial_status rbf_new(radial_context *ctx, const radial_rbf_parameters *parameters,
                             radial_rbf **out) {
    check_sizes(ctx, parameters);
    radial_rbf *net = *out = object_new(ctx, sizeof *net);
    TRY(ctx->status);
    TRY(schema_of_names(ctx, &net->object.pool, parameters->names, parameters->inputs, "x",
                        &net->inputs));
    TRY(schema_of_names(ctx, &net->object.pool, parameters->targets, parameters->outputs, "y",
                        &net->targets));
    return rbf_finish(ctx, net, parameters);
}

radial_rbf_parameters network_parameters(const struct network *n) {
    const struct warps *w = &n->warps;
    return (radial_rbf_parameters){
        n->units,
        n->d,
        n->outputs,
        .kernel = basis_rows[n->basis].name,
        .tail = tail_rows[n->tail].name,
        .centers = n->centers,
        .widths = n->widths,
        .weights = n->weights,
        .bias = n->tail >= TAIL_CONSTANT ? n->bias : NULL,
        .slopes = n->tail == TAIL_LINEAR ? n->slopes : NULL,
        .warps = {w->count, w->starts, w->knots, w->ends, w->shifts, w->count ? w->slopes : NULL}};
}

radial_status rbf_view(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                       size_t targets, struct view *view) {
    TRY(view_new(ctx, data->rows, net->network.d, targets, view));
    TRY(schema_features(ctx, net->inputs, data, RADIAL_INPUT, view->features));
    for (size_t a = 0; a < view->inputs; a++) {
        view->features[a].shift = net->centre[a];
        view->features[a].fill = 0;
    }
    return RADIAL_OK;
}

radial_status radial_rbf_new(radial_context *ctx, const radial_rbf_parameters *parameters,
                             radial_rbf **out) {
    return CALL_MAKING(ctx, out, rbf_new(ctx, parameters, out));
}

radial_rbf *radial_rbf_retain(const radial_rbf *net) {
    return object_retain(net);
}

void radial_rbf_release(radial_rbf *net) {
    object_release(net);
}

radial_rbf_parameters radial_rbf_get(const radial_rbf *net) {
    radial_rbf_parameters parameters = network_parameters(&net->network);
    parameters.names = net->names;
    parameters.targets = net->target_names;
    parameters.origin = net->origin;
    if (net->layer.surface)
        surface_parameters(net->layer.surface, &parameters);
    return parameters;
}

const radial_field *radial_rbf_inputs(const radial_rbf *net, size_t *count) {
    *count = net->inputs.count;
    return net->inputs.fields;
}

const radial_field *radial_rbf_targets(const radial_rbf *net, size_t *count) {
    *count = net->targets.count;
    return net->targets.fields;
}

const radial_value *radial_rbf_report(const radial_rbf *net) {
    return net->report;
}
