/* A network, to and from its file. */
#include "io/model/fields.h"
#include "io/model/noise.h"
#include "io/model/surface.h"
#include "rbf/model.h"
#include "rbf/warp.h"
#include "rbf/widths.h"
#include "series/forecaster.h"

#include <string.h>

static void write_network(struct writer *w, const struct network *n) {
    radial_rbf_parameters p = network_parameters(n);
    write_text(w, "kernel", p.kernel);
    write_text(w, "tail", p.tail);
    write_whole(w, "units", (long long)p.units);
    write_matrix(w, "centers", p.centers, p.units, p.inputs);
    write_matrix(w, "widths", p.widths, shares_widths(n) ? 1 : p.units, p.inputs);
    write_matrix(w, "weights", p.weights, p.units, p.outputs);
    write_matrix(w, "bias", p.bias, 1, p.outputs);
    write_matrix(w, "slopes", p.slopes, p.inputs, p.outputs);
}

static void write_wholes(struct writer *w, const char *name, const size_t *values, size_t count) {
    double *numbers = SCRATCH(w->printer.ctx, double, count);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = (double)values[i];
    write_matrix(w, name, numbers, 1, count);
}

static void write_warps(struct writer *w, const struct network *n) {
    const struct warps *warps = &n->warps;
    write_begin(w, "warps", "{");
    write_whole(w, "count", (long long)warps->count);
    write_wholes(w, "starts", warps->starts, n->d + 1);
    write_matrix(w, "knots", warps->knots, 1, warps->starts[n->d]);
    write_wholes(w, "ends", warps->ends, warps->count + 1);
    write_matrix(w, "shifts", warps->shifts, warps->count, warps->starts[n->d]);
    write_matrix(w, "slopes", warps->slopes, warps->count * n->d, n->outputs);
    write_end(w, "}");
}

void write_rbf(struct writer *w, const radial_rbf *net) {
    write_schema(w, "inputs", net->inputs);
    write_schema(w, "targets", net->targets);
    write_network(w, &net->network);
    write_matrix(w, "origin", net->origin, 1, net->network.d);
    if (net->network.warps.count > 0)
        write_warps(w, &net->network);
    write_surface(w, net);
    write_noise(w, net);
    if (net->spread.network.outputs > 0) {
        write_begin(w, "spread", "{");
        write_network(w, &net->spread.network);
        write_matrix(w, "powers", net->spread.powers, 1, net->network.outputs);
        write_end(w, "}");
    }
}

/* Units that all have the same widths share one row of them. */
static const double *read_widths(radial_context *ctx, const radial_value *node, size_t units,
                                 size_t d) {
    const radial_value *stored = member(node, "widths");
    const double *row = stored ? stored->numbers : NULL;
    if (!row || stored->count != d)
        return member_numbers(ctx, node, "widths", units * d);
    double *widths = pool_raw(ctx, &ctx->scratch, units * d, sizeof *widths);
    for (size_t j = 0; widths && j < units; j++)
        memcpy(widths + j * d, row, d * sizeof *row);
    return widths;
}

static radial_status read_network(radial_context *ctx, const radial_value *node, size_t d,
                                  size_t outputs, radial_rbf_parameters *p) {
    *p = (radial_rbf_parameters){(size_t)member_whole(ctx, node, "units", 0, RADIAL_MAX_SIZE), d,
                                 outputs};
    p->kernel = member_text(ctx, node, "kernel");
    p->tail = member_text(ctx, node, "tail");
    p->centers = member_numbers(ctx, node, "centers", p->units * d);
    p->widths = read_widths(ctx, node, p->units, d);
    p->weights = member_numbers(ctx, node, "weights", p->units * outputs);
    p->bias = member_numbers_if_any(ctx, node, "bias", outputs);
    p->slopes = member_numbers_if_any(ctx, node, "slopes", d * outputs);
    p->origin = member_numbers_if_any(ctx, node, "origin", d);
    return ctx->status;
}

static const size_t *member_wholes(radial_context *ctx, const radial_value *node, const char *name,
                                   size_t count, size_t most) {
    const double *numbers = member_numbers(ctx, node, name, count);
    size_t *values = SCRATCH(ctx, size_t, count);
    for (size_t i = 0; i < count && ctx->status == RADIAL_OK; i++)
        if (numbers[i] >= 0 && numbers[i] <= (double)most && numbers[i] == floor(numbers[i]))
            values[i] = (size_t)numbers[i];
        else
            fail(ctx, RADIAL_INVALID, "'%s' must hold whole numbers from 0 to %zu", name, most);
    return values;
}

static radial_status read_warps(radial_context *ctx, const radial_value *node,
                                radial_rbf_parameters *p) {
    radial_rbf_warps *w = &p->warps;
    w->count = (size_t)member_whole(ctx, node, "count", 1, MOST_WARPS);
    w->starts = member_wholes(ctx, node, "starts", p->inputs + 1, MOST_KNOTS);
    w->ends = member_wholes(ctx, node, "ends", w->count + 1, p->units);
    TRY(ctx->status);
    w->knots = member_numbers(ctx, node, "knots", w->starts[p->inputs]);
    w->shifts = member_numbers(ctx, node, "shifts", w->count * w->starts[p->inputs]);
    w->slopes = member_numbers(ctx, node, "slopes", w->count * p->inputs * p->outputs);
    return ctx->status;
}

radial_status read_rbf(radial_context *ctx, const radial_value *root, radial_rbf **out) {
    radial_rbf *net = *out = object_new(ctx, sizeof *net);
    TRY(ctx->status);
    TRY(read_schema(ctx, root, "inputs", &net->object.pool, &net->inputs));
    TRY(read_schema(ctx, root, "targets", &net->object.pool, &net->targets));
    TRY(member_report(ctx, root, &net->object.pool, &net->report));
    TRY(forecaster_read(ctx, net, &(struct forecaster){0}));
    for (size_t i = 0; i < net->targets.count; i++) {
        const radial_field *target = &net->targets.fields[i];
        if (target->ignored || (target->level_count > 0 && net->targets.count > 1))
            return fail(ctx, RADIAL_INVALID,
                        "'targets' must be quantities or one column of classes, none ignored");
    }
    radial_rbf_parameters p;
    TRY(read_network(ctx, root, schema_width(net->inputs), schema_width(net->targets), &p));
    const radial_value *warps = member(root, "warps");
    if (warps && read_warps(ctx, warps, &p) != RADIAL_OK)
        return fail_within(ctx, "'warps'");
    TRY(rbf_finish(ctx, net, &p));
    TRY(read_surface(ctx, root, net));
    const radial_value *spread = member(root, "spread");
    const double *powers = spread ? member_numbers(ctx, spread, "powers", p.outputs) : NULL;
    if (spread && (read_network(ctx, spread, p.inputs, 2 * p.outputs, &p) != RADIAL_OK ||
                   rbf_set_spread(ctx, net, &p, powers) != RADIAL_OK))
        return fail_within(ctx, "'spread'");
    return read_noise(ctx, root, net);
}
