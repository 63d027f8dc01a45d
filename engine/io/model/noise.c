#include "io/model/noise.h"

#include "rbf/model.h"

#include <string.h>

/* The curves that are not 0, as one array: for each its place, its count of knots, those, and its
 * values at them. An array of numbers counts as one item of a file, however long. */
static void write_curves(struct writer *w, const struct curve *curves, size_t count) {
    double *numbers = SCRATCH(w->printer.ctx, double, (count * (2 + 2 * CURVE_KNOTS)));
    size_t length = 0;
    for (size_t a = 0; numbers && a < count; a++) {
        if (curve_is_zero(&curves[a]))
            continue;
        size_t knots = curves[a].count;
        numbers[length] = (double)a;
        numbers[length + 1] = (double)knots;
        memcpy(numbers + length + 2, curves[a].knots, knots * sizeof *numbers);
        memcpy(numbers + length + 2 + knots, curves[a].values, knots * sizeof *numbers);
        length += 2 + 2 * knots;
    }
    write_array(w, "curves", length ? numbers : NULL, length, 4, 4);
}

void write_noise(struct writer *w, const radial_rbf *net) {
    const struct noise *noise = &net->noise;
    size_t d = net->layer.d;
    write_matrix(w, "ranges", net->ranges, net->layer.outputs, 2);
    if (!noise->outputs)
        return;
    write_begin(w, "intervals", "{");
    write_whole(w, "balls", (long long)noise->balls);
    write_matrix(w, "scales", noise->scales, 1, d);
    write_matrix(w, "centers", noise->centres, noise->balls, d);
    write_matrix(w, "radii", noise->radii, 1, noise->balls);
    write_begin(w, "outputs", "[");
    for (const struct output_noise *o = noise->outputs; o < noise->outputs + net->layer.outputs;
         o++) {
        write_begin(w, NULL, "{");
        write_matrix(w, "moments", (const double[]){o->mean, o->sd, o->error}, 1, 3);
        write_array(w, "quantiles", o->quantiles, ERROR_QUANTILES, 4, 4);
        write_matrix(w, "margins", o->margins, 1, 2);
        write_matrix(w, "unseen", o->unseen, 1, net->inputs.count);
        write_matrix(w, "missing", o->missing, 1, net->inputs.count);
        write_curves(w, o->curves, noise->curved + 1);
        write_end(w, "}");
    }
    write_end(w, "]");
    write_end(w, "}");
}

static radial_status read_into(radial_context *ctx, const radial_value *node, const char *name,
                               size_t count, bool is_size, double *out) {
    const double *numbers = member_numbers(ctx, node, name, count);
    TRY(ctx->status);
    for (size_t i = 0; i < count; i++) {
        if (is_size && numbers[i] < 0)
            return fail(ctx, RADIAL_INVALID, "'%s' cannot be negative", name);
        out[i] = numbers[i];
    }
    return RADIAL_OK;
}

static bool is_whole_in(double value, size_t least, size_t most) {
    return value >= (double)least && value <= (double)most && value == floor(value);
}

static radial_status read_curves(radial_context *ctx, const radial_value *node, size_t count,
                                 struct curve *curves) {
    size_t left = member(node, "curves") ? member(node, "curves")->count : 0;
    const double *next = member_numbers_if_any(ctx, node, "curves", left);
    TRY(ctx->status);
    while (left > 0) {
        if (left < 2 || !is_whole_in(next[0], 0, count - 1) ||
            !is_whole_in(next[1], 2, min_size(CURVE_KNOTS, left / 2 - 1)))
            return fail(ctx, RADIAL_INVALID, "'curves' is malformed");
        struct curve *curve = &curves[(size_t)next[0]];
        curve->count = (size_t)next[1];
        for (size_t k = 0; k < curve->count; k++) {
            curve->knots[k] = next[2 + k];
            curve->values[k] = next[2 + curve->count + k];
            if (k > 0 && curve->knots[k] <= curve->knots[k - 1])
                return fail(ctx, RADIAL_INVALID, "the knots in 'curves' must ascend");
        }
        next += 2 + 2 * curve->count;
        left -= 2 + 2 * curve->count;
    }
    return RADIAL_OK;
}

static radial_status read_output(radial_context *ctx, const radial_value *node,
                                 const radial_rbf *net, struct output_noise *out) {
    double moments[3];
    TRY(read_into(ctx, node, "moments", 3, false, moments));
    out->mean = moments[0];
    out->sd = moments[1];
    out->error = moments[2];
    TRY(read_into(ctx, node, "quantiles", ERROR_QUANTILES, true, out->quantiles));
    for (size_t j = 1; j < ERROR_QUANTILES; j++)
        if (out->quantiles[j] < out->quantiles[j - 1])
            return fail(ctx, RADIAL_INVALID, "'quantiles' must ascend");
    TRY(read_into(ctx, node, "margins", 2, true, out->margins));
    TRY(read_into(ctx, node, "unseen", net->inputs.count, true, out->unseen));
    TRY(read_into(ctx, node, "missing", net->inputs.count, true, out->missing));
    return read_curves(ctx, node, net->noise.curved + 1, out->curves);
}

static radial_status read_intervals(radial_context *ctx, const radial_value *node,
                                    radial_rbf *net) {
    struct noise *noise = &net->noise;
    size_t d = net->layer.d, outputs = net->layer.outputs;
    size_t balls = (size_t)member_whole(ctx, node, "balls", 1, MOST_BALLS);
    const radial_value *list = member_list(ctx, node, "outputs", outputs, outputs);
    TRY(noise_new(ctx, &net->object.pool, net->inputs.count, d, outputs, balls, noise));
    TRY(read_into(ctx, node, "scales", d, true, noise->scales));
    TRY(read_into(ctx, node, "centers", balls * d, false, noise->centres));
    TRY(read_into(ctx, node, "radii", balls, true, noise->radii));
    struct output_noise *output = noise->outputs;
    for (const radial_value *item = list->first; item; item = item->next)
        TRY(read_output(ctx, item, net, output++));
    return RADIAL_OK;
}

radial_status read_noise(radial_context *ctx, const radial_value *root, radial_rbf *net) {
    size_t outputs = net->layer.outputs;
    const double *ranges = member_numbers_if_any(ctx, root, "ranges", 2 * outputs);
    const radial_value *intervals = member(root, "intervals");
    if ((ranges || intervals) && rbf_classifies(net))
        return fail(ctx, RADIAL_INVALID, "a classifier has neither 'ranges' nor 'intervals'");
    for (size_t o = 0; ranges && o < outputs; o++)
        if (!(ranges[2 * o] < ranges[2 * o + 1]))
            return fail(ctx, RADIAL_INVALID, "each pair in 'ranges' must ascend");
    if (ranges)
        net->ranges = pool_copy(ctx, &net->object.pool, ranges, 2 * outputs, sizeof *ranges);
    TRY(ctx->status);
    if (intervals && read_intervals(ctx, intervals, net) != RADIAL_OK)
        return fail_within(ctx, "'intervals'");
    return RADIAL_OK;
}
