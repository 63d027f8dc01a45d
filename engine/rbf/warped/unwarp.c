/*
 * A piecewise linear function of x is its chord, offset + gain x, plus a part that is 0 at both
 * ends. So z = offset + gain (x + shift(x)), and beyond the data it goes on along the chord.
 */
#include "rbf/warped/unwarp.h"

#include <string.h>

struct chord {
    double offset, gain;
};

/* Adds `share` times the other part to `rest`. */
static struct chord split_chord(const struct axes *axes, size_t axis, const struct polyline *line,
                                double share, double *rest) {
    const double *knots = axes->knots + axis * (MOST_SEGMENTS + 1);
    size_t last = axes->segments[axis];
    double rise = (double)line->starts[last - 1] + line->rises[last - 1] - line->starts[0];
    struct chord chord = {0, rise / (knots[last] - knots[0])};
    chord.offset = line->starts[0] - chord.gain * knots[0];
    for (size_t k = 1; k < last; k++)
        rest[k] += share * (line->starts[k] - chord.offset - chord.gain * knots[k]);
    return chord;
}

struct assembly {
    const struct layout *layout;
    struct network *net;
    double share; /* of each learner */
    struct lines *lines;
};

static void add_tail(const struct assembly *s, size_t input, size_t output, struct chord chord,
                     double weight) {
    s->net->bias[output] += s->share * weight * chord.offset;
    s->net->slopes[input * s->net->outputs + output] += s->share * weight * chord.gain;
}

static void add_axis(const struct assembly *s, const float *values, size_t learner, size_t axis) {
    const double LEAST_SCALE = 1e-9; /* keeps the widths finite */
    const struct layout *l = s->layout;
    struct network *net = s->net;
    struct warps *warps = &net->warps;
    size_t d = net->d, a = l->axes.inputs[axis];
    struct chord z = {0, l->axes.gains[axis]};
    if (axis < l->axes.curved) {
        double *shifts = warps->shifts + learner * warps->starts[d] + warps->starts[a];
        z = split_chord(&l->axes, axis, &s->lines[axis].z, 1, shifts);
        for (size_t k = 0; k < l->axes.segments[axis]; k++)
            shifts[k] /= z.gain;
    }
    if (axis < l->axes.curved && l->has_curves) {
        size_t last = warps->count - 1;
        double *shifts = warps->shifts + last * warps->starts[d] + warps->starts[a];
        add_tail(s, a, 0, split_chord(&l->axes, axis, &s->lines[axis].curve, s->share, shifts), 1);
        warps->slopes[(last * d + a) * net->outputs] = 1;
    }
    for (size_t o = 0; o < l->outputs; o++) {
        double weight = values[l->weights + o * l->padded_terms + axis];
        add_tail(s, a, o, z, weight);
        if (axis < l->axes.curved)
            warps->slopes[(learner * d + a) * net->outputs + o] = s->share * weight * z.gain;
    }
    for (size_t j = 0, i = axis * l->padded_units; j < l->units; j++, i++) {
        size_t cell = (learner * l->units + j) * d + a;
        net->centers[cell] = z.gain > 0 ? (values[i] - z.offset) / z.gain : 0;
        net->widths[cell] = M_SQRT1_2 / fmax(fabsf(values[l->scales + i]), LEAST_SCALE) /
                            (z.gain > 0 ? z.gain : LEAST_SCALE);
    }
}

static radial_status lay_out_warps(radial_context *ctx, const struct layout *l, size_t learners,
                                   struct warps *out) {
    const struct axes *axes = &l->axes;
    size_t count = learners + l->has_curves;
    *out = (struct warps){count, SCRATCH(ctx, size_t, axes->d + 1),
                          SCRATCH(ctx, double, axes->curved *(MOST_SEGMENTS + 1)),
                          SCRATCH(ctx, size_t, count + 1),
                          SCRATCH(ctx, double, (count * axes->curved * (MOST_SEGMENTS + 1)))};
    TRY(ctx->status);
    for (size_t a = 0, axis = 0; a < axes->d; a++) {
        size_t knots =
            axis < axes->curved && axes->inputs[axis] == a ? axes->segments[axis] + 1 : 0;
        out->starts[a + 1] = out->starts[a] + knots;
        if (knots > 0)
            memcpy(out->knots + out->starts[a], axes->knots + axis++ * (MOST_SEGMENTS + 1),
                   knots * sizeof(double));
    }
    for (size_t i = 0; i <= count; i++)
        out->ends[i] = min_size(i, learners) * l->units;
    return RADIAL_OK;
}

radial_status learners_network(radial_context *ctx, const struct layout *l, float *const *values,
                               size_t count, struct network *out) {
    size_t d = l->axes.d;
    struct assembly s = {l, out, 1 / (double)count, SCRATCH(ctx, struct lines, l->axes.curved)};
    *out = (struct network){count * l->units, d, l->columns, BASIS_GAUSSIAN, TAIL_LINEAR};
    if (l->axes.curved > 0)
        TRY(lay_out_warps(ctx, l, count, &out->warps));
    TRY(network_allocate(ctx, &ctx->scratch, out));
    for (size_t m = 0; m < count; m++) {
        learner_tabulate(l, values[m], s.lines);
        for (size_t axis = 0; axis < d; axis++)
            add_axis(&s, values[m], m, axis);
        for (size_t o = 0; o < l->outputs; o++) {
            const float *weights = values[m] + l->weights + o * l->padded_terms + d;
            out->bias[o] += s.share * weights[0];
            for (size_t j = 0; j < l->units; j++)
                out->weights[(m * l->units + j) * out->outputs + o] = s.share * weights[1 + j];
        }
    }
    return RADIAL_OK;
}
