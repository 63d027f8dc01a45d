#include "rbf/warp.h"

#include "core/options.h"

static radial_status check_knots(radial_context *ctx, const radial_rbf_parameters *p, size_t a) {
    const radial_rbf_warps *w = &p->warps;
    size_t first = w->starts[a], end = w->starts[a + 1], all = w->starts[p->inputs];
    if (end < first || end > all || end == first + 1)
        return fail(ctx, RADIAL_INVALID, "input %zu must have no knots, or at least two", a + 1);
    for (size_t k = first + 1; k < end; k++)
        if (!(w->knots[k] - w->knots[k - 1] > 1e-300))
            return fail(ctx, RADIAL_INVALID, "the knots of input %zu must rise", a + 1);
    for (size_t i = 0; i < w->count && end > first; i++)
        if (w->shifts[i * all + first] != 0 || w->shifts[i * all + end - 1] != 0)
            return fail(ctx, RADIAL_INVALID, "warp %zu must not shift the outer knots of input %zu",
                        i + 1, a + 1);
    return RADIAL_OK;
}

radial_status warps_check(radial_context *ctx, const radial_rbf_parameters *p) {
    const radial_rbf_warps *w = &p->warps;
    if (w->count == 0)
        return RADIAL_OK;
    if (!w->starts || !w->knots || !w->ends || !w->shifts || !w->slopes || w->starts[0] != 0)
        return fail(ctx, RADIAL_INVALID,
                    "warps need starts from 0, knots, ends, shifts and slopes");
    if (w->count > MOST_WARPS || w->starts[p->inputs] > MOST_KNOTS)
        return fail(ctx, RADIAL_INVALID, "a network may have at most %d warps and %d knots",
                    MOST_WARPS, MOST_KNOTS);
    for (size_t i = 0; i < w->count; i++)
        if (w->ends[i] > w->ends[i + 1] || w->ends[w->count] != p->units)
            return fail(ctx, RADIAL_INVALID, "the warps must have the last units, in order");
    TRY(check_finite(ctx, "the knots", w->knots, w->starts[p->inputs]));
    TRY(check_finite(ctx, "the shifts", w->shifts, w->count * w->starts[p->inputs]));
    for (size_t a = 0; a < p->inputs; a++)
        TRY(check_knots(ctx, p, a));
    return check_finite(ctx, "the warps' slopes", w->slopes, w->count * p->inputs * p->outputs);
}

/* Input a becomes (x - before) scale + after. */
static void rescale_input(struct network *net, size_t a, double before, double scale,
                          double after) {
    struct warps *w = &net->warps;
    for (size_t i = a; i < net->units * net->d; i += net->d) {
        net->centers[i] = (net->centers[i] - before) * scale + after;
        net->widths[i] *= scale;
    }
    if (w->count == 0)
        return;
    for (size_t k = w->starts[a]; k < w->starts[a + 1]; k++) {
        w->knots[k] = (w->knots[k] - before) * scale + after;
        for (size_t i = 0; i < w->count; i++)
            w->shifts[i * w->starts[net->d] + k] *= scale;
    }
    for (size_t i = 0; i < w->count; i++)
        for (size_t o = 0; o < net->outputs; o++)
            w->slopes[(i * net->d + a) * net->outputs + o] /= scale;
}

void network_pack_inputs(const struct feature *inputs, struct network *net) {
    for (size_t a = 0; a < net->d; a++)
        rescale_input(net, a, inputs[a].shift, inputs[a].scale, 0);
}

void network_unpack_inputs(const struct feature *inputs, struct network *net) {
    for (size_t a = 0; a < net->d; a++)
        rescale_input(net, a, 0, 1 / inputs[a].scale, inputs[a].shift);
}
