/* The range that a target cannot leave: from 0 for counts and amounts, and up to 1 for shares. */
#include "data/labels.h"
#include "features/guard.h"
#include "rbf/encoding.h"
#include "rbf/intervals/fit.h"

#include <float.h>

enum { MOST_LABELS = 10, ROWS_FOR_A_LABEL = 5, FEWEST_FOR_A_SHAPE = 8 };
/* How near a bound the values must come, in standard deviations: any values; those that are skewed
 * away from it; and those that all lie between 0 and 1. */
static const double REACHES = 0.25, CROWDS = 1.5, SHARE_NEARS = 3;
static const double LEAST_SKEWNESS = 0.4;
static const double EXACT = 1e-2; /* an error of this share of the standard deviation */

struct shape {
    double rows, min, max, sd, skewness;
    size_t hundreds;
    bool is_whole;
};

/* The moments are taken in the job's units. */
static struct shape shape_of(const struct view *view, const struct feature *target) {
    struct shape s = {(double)view->rows, INFINITY, -INFINITY, .is_whole = true};
    double sums[3] = {0};
    for (size_t first = 0; first < view->rows; first += TILE_ROWS) {
        double cells[TILE_ROWS];
        size_t count = min_size(TILE_ROWS, view->rows - first);
        column_read(target->column, first, count, cells);
        for (size_t t = 0; t < count; t++) {
            double y = cells[t];
            double u = (y - target->shift) * target->scale;
            sums[0] += u, sums[1] += u * u, sums[2] += u * u * u;
            s.min = y < s.min ? y : s.min;
            s.max = y > s.max ? y : s.max;
            s.is_whole = s.is_whole && y == floor(y);
            s.hundreds += y == 100;
        }
    }
    double mean = sums[0] / s.rows, variance = fmax(0, sums[1] / s.rows - mean * mean);
    s.sd = sqrt(variance) / target->scale;
    s.skewness = (sums[2] / s.rows - mean * (3 * variance + mean * mean)) / pow(variance, 1.5);
    return s;
}

static void choose_range(struct shape s, double range[2]) {
    bool has_shape = s.rows >= FEWEST_FOR_A_SHAPE;
    bool is_share = s.max <= 1 && (s.is_whole || has_shape);
    double near = is_share ? SHARE_NEARS : s.skewness > LEAST_SKEWNESS ? CROWDS : REACHES;
    if (s.min < 0)
        return;
    if (s.is_whole || s.min == 0 || (has_shape && s.min < near * s.sd))
        range[0] = 0;
    if (is_share && 1 - s.max < SHARE_NEARS * s.sd)
        range[0] = 0, range[1] = 1;
    if (s.max == 100 && s.hundreds >= 3 && (double)s.hundreds >= s.rows / 50) /* a percentage */
        range[0] = 0, range[1] = 100;
}

/* A straight line without noise is a law, which holds beyond the values that were seen. */
static bool is_a_law(const struct rbf_job *job, const radial_rbf *net, size_t o) {
    const struct view *view = &job->held_out.view;
    bool exact = net->network.units == 0 && job->held_out.outputs;
    for (size_t t = 0; exact && t < view->rows; t++)
        exact = fabs(held_out_error(&job->held_out, t, o)) < EXACT;
    return exact;
}

static radial_status note_labels(struct rbf_job *job) {
    const struct column *column = job->view.features[job->view.inputs].column;
    struct labels labels;
    if (job->options.task || job->is_series || job->view.targets > 1)
        return RADIAL_OK;
    TRY(labels_find(job->fit.ctx, column, job->view.rows, MOST_LABELS, true, &labels));
    if (labels.count >= 2 && job->view.rows >= ROWS_FOR_A_LABEL * labels.count)
        fit_note(&job->fit, "target_like_labels", column->name,
                 "the target '%.100s' holds just %zu different whole numbers; if they are labels, "
                 "classify it",
                 column->name, labels.count);
    return job->fit.ctx->status;
}

const double *radial_rbf_ranges(const radial_rbf *net) {
    return net->ranges;
}

radial_status ranges_fit(struct rbf_job *job, radial_rbf *net) {
    radial_context *ctx = job->fit.ctx;
    const struct view *view = &job->view;
    const radial_rbf *init = job->options.init;
    bool is_law = true;
    for (size_t o = 0; o < view->targets; o++)
        is_law &= is_a_law(job, net, o);
    set_reach(net->inputs, is_law                   ? REACH_OF_A_LAW
                           : net->network.units > 0 ? REACH_OF_A_CURVE
                                                    : REACH_OF_A_LINE);
    if (asks_for_plain_network(&job->options) || (init && !init->ranges))
        return RADIAL_OK;
    TRY(note_labels(job));
    double *ranges = NEW(ctx, &net->object.pool, double, 2 * view->targets);
    for (size_t o = 0; ranges && o < view->targets; o++) {
        const struct feature *target = &view->features[view->inputs + o];
        double *range = ranges + 2 * o;
        struct shape shape = shape_of(view, target);
        range[0] = init && shape.min >= init->ranges[2 * o] ? init->ranges[2 * o] : -DBL_MAX;
        range[1] = init && shape.max <= init->ranges[2 * o + 1] ? init->ranges[2 * o + 1] : DBL_MAX;
        if (!init && !is_a_law(job, net, o))
            choose_range(shape, range);
        net->ranges = range[0] > -DBL_MAX || range[1] < DBL_MAX ? ranges : net->ranges;
    }
    return ctx->status;
}
