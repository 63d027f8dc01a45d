#include "rbf/warped/axes.h"

#include "core/random.h"
#include "data/labels.h"
#include "data/sweep.h"
#include "kernels/knots.h"

#include <string.h>

enum { PACKED_CELLS = 1 << 18 }; /* are gathered at a time, and so stay in the cache */

static size_t run_length(const double *sorted, size_t count) {
    size_t length = 1;
    while (length < count && sorted[length] == sorted[0])
        length++;
    return length;
}

/* Returns the segments. `ranks` receives the share of the rows below each knot. */
static size_t place_knots(const double *sorted, size_t count, const struct profile *profile,
                          double *knots, double *ranks) {
    double quota = fmax((double)count / MOST_SEGMENTS, SEGMENT_ROWS), held = 0;
    double least_gap = 1e-9 * sqrt(profile->variance);
    size_t k = 0;
    knots[0] = profile->min;
    ranks[0] = (double)run_length(sorted, count) / 2 / (double)count;
    for (size_t t = 0, run = 0; t < count; t += run) {
        run = run_length(sorted + t, count - t);
        if (sorted[t] <= knots[k] + least_gap)
            continue;
        held += (double)run;
        if (t + run == count || (held >= quota && k + 1 < MOST_SEGMENTS)) {
            knots[++k] = sorted[t];
            ranks[k] = ((double)t + (double)run / 2) / (double)count;
            held = 0;
        }
    }
    if (k == 0)
        ranks[++k] = 1;
    knots[k] = profile->max;
    return k;
}

/* z starts half way between the input's rank and its standard score, softly clipped at 3. Both have
 * a variance of about 1. */
static void curve_axis(struct axes *axes, size_t axis, const struct profile *profile,
                       double *values, size_t count) {
    double ranks[MOST_SEGMENTS + 1];
    double *knots = axes->knots + axis * (MOST_SEGMENTS + 1);
    sort_numbers(values, count);
    size_t segments = axes->segments[axis] = place_knots(values, count, profile, knots, ranks);
    double reach = 3 * sqrt(profile->variance);
    for (size_t k = 0, t = 0; k < segments; k++) {
        double score = 3 * (asinh((knots[k + 1] - profile->mean) / reach) -
                            asinh((knots[k] - profile->mean) / reach));
        double passed = 0;
        for (; t < count && values[t] < knots[k + 1]; t++)
            passed += fmax(0, values[t] - knots[k]) / (knots[k + 1] - knots[k]);
        axes->rises[axis * MOST_SEGMENTS + k] =
            (float)((score + sqrt(12) * (ranks[k + 1] - ranks[k])) / 2);
        axes->passed[axis * MOST_SEGMENTS + k] =
            (float)((passed + (double)(count - t)) / (double)count);
    }
    axes->variances[axis] = 1;
}

static void straighten_axis(struct axes *axes, size_t axis, const struct profile *profile,
                            bool is_flag) {
    double gain = !profile_varies(profile) ? 0
                  : axes->offsets
                      ? 1 / sqrt((double)axes->d) /* a network's terms, which are alike */
                  : is_flag ? FLAG_STEP / (profile->max - profile->min)
                            : 1 / sqrt(profile->variance);
    axes->gains[axis] = gain;
    axes->low[axis] = (float)(gain * profile->min);
    axes->high[axis] = (float)(gain * profile->max);
    axes->variances[axis] = gain * gain * profile->variance;
}

/* Only then does the variance reach its bound, (max - mean) (mean - min). */
static bool has_two_values(const struct profile *p) {
    return p->variance >= (1 - 1e-6) * (p->max - p->mean) * (p->mean - p->min);
}

radial_status axes_new(const struct rbf_job *job, bool may_curve, bool has_offsets,
                       struct axes *out) {
    radial_context *ctx = job->fit.ctx;
    size_t d = job->view.inputs, curved = 0;
    size_t count = min_size(job->view.rows, QUANTILE_ROWS);
    size_t offsets = has_offsets ? job->view.targets : 0;
    size_t targets = job->classifies ? 1 : job->view.targets;
    for (size_t a = 0; a < d && may_curve; a++)
        curved += profile_varies(&job->profiles[a]) && !has_two_values(&job->profiles[a]);
    *out = (struct axes){d,
                         curved,
                         SCRATCH(ctx, size_t, d),
                         .variances = SCRATCH(ctx, double, d),
                         .segments = SCRATCH(ctx, size_t, curved),
                         .knots = SCRATCH(ctx, double, (curved * (MOST_SEGMENTS + 1))),
                         .rises = SCRATCH(ctx, float, (curved * MOST_SEGMENTS)),
                         .passed = SCRATCH(ctx, float, (curved * MOST_SEGMENTS)),
                         .gains = SCRATCH(ctx, double, d),
                         .low = SCRATCH(ctx, float, d),
                         .high = SCRATCH(ctx, float, d),
                         .targets = targets,
                         .offsets = offsets,
                         .width = d + targets + 1 + offsets};
    double *values = SCRATCH(ctx, double, count);
    size_t *rows = SCRATCH(ctx, size_t, count);
    TRY(ctx->status);
    for (size_t t = 0, all = job->view.rows; t < count; t++) /* a random one from each run */
        rows[t] = t * all / count + scramble(t) % (all / count);
    for (size_t a = 0, next_curved = 0, next_straight = curved; a < d; a++) {
        const struct profile *profile = &job->profiles[a];
        bool is_flag = !profile_varies(profile) || has_two_values(profile);
        size_t axis = is_flag || !may_curve ? next_straight++ : next_curved++;
        out->inputs[axis] = a;
        if (axis >= curved) {
            straighten_axis(out, axis, profile, is_flag);
            continue;
        }
        struct pool mark = ctx->scratch;
        struct view column = {job->view.rows, 1, 0, &job->view.features[a]};
        TRY(view_gather(ctx, &column, rows, count, &column));
        memcpy(values, gathered_cells(&column, 0), count * sizeof *values);
        pool_rewind(&ctx->scratch, mark);
        curve_axis(out, axis, profile, values, count);
    }
    return RADIAL_OK;
}

struct packing {
    const struct axes *axes;
    size_t columns; /* of targets in the view */
    float *out;
    enum isa isa;
};

static void pack_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct packing *p = job;
    const struct axes *axes = p->axes;
    size_t width = axes->width;
    float *out = p->out + tile->first * width;
    (void)sums;
    for (size_t axis = 0; axis < axes->curved; axis++) {
        const double *x = tile->x + axes->inputs[axis] * TILE_STRIDE;
        const double *knots = axes->knots + axis * (MOST_SEGMENTS + 1);
        size_t segments = axes->segments[axis];
        float last = nextafterf((float)segments, 0);
        knots_kernels(p->isa)->locate(knots, segments + 1, tile->padded, x, work);
        for (size_t t = 0; t < tile->rows; t++)
            out[t * width + axis] = (float)work[t] < last ? (float)work[t] : last;
    }
    for (size_t axis = axes->curved; axis < axes->d; axis++)
        for (size_t t = 0; t < tile->rows; t++)
            out[t * width + axis] =
                (float)(axes->gains[axis] * tile->x[axes->inputs[axis] * TILE_STRIDE + t]);
    out += axes->d;
    for (size_t o = 0; o < p->columns; o++)
        for (size_t t = 0; t < tile->rows; t++) {
            double y = tile->y[o * TILE_STRIDE + t];
            if (p->columns == axes->targets)
                out[t * width + o] = (float)y;
            else if (y > 0.5)
                out[t * width] = (float)o;
        }
    for (size_t t = 0; t < tile->rows; t++)
        out[t * width + axes->targets] = (float)tile->w[t];
}

radial_status axes_pack(radial_context *ctx, const struct axes *axes, const struct view *view,
                        const size_t *rows, size_t count, float *out) {
    size_t step = rows ? max_size(TILE_ROWS, PACKED_CELLS / view_width(view)) : count;
    for (size_t first = 0; first < count; first += step) {
        struct pool mark = ctx->scratch;
        struct view part;
        struct packing job = {axes, view->targets, out + first * axes->width, ctx->isa};
        TRY(rows ? view_gather(ctx, view, rows + first, min_size(step, count - first), &part)
                 : view_slice(ctx, view, 0, count, &part));
        TRY(sweep(ctx,
                  &(struct sweep){&part, pack_tile, &job, .work_count = TILE_ROWS,
                                  .cost = 64 * axes->curved},
                  NULL));
        pool_rewind(&ctx->scratch, mark);
    }
    return ctx->status;
}
