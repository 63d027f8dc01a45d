/* Gaussians cut a skewed input into a core and a tail. So the search reads it on a log scale. */
#include "mixture/select/condition.h"

/* The origins that are tried lie beyond the input's end by so many times the distance from there to
 * its mean. */
static const double origins[] = {1e-4, 0.003, 0.03, 0.1, 0.3, 1};

struct summary {
    double mean, variance, skewness, kurtosis;
};

/* Of some of the cells or, unless `origin` is NaN, of their logs. */
static struct summary summarise(const struct view *view, size_t input, double origin) {
    const double *cells = gathered_cells(view, input);
    double values[SKEW_ROWS];
    size_t taken = 0;
    struct summary s = {0};
    for (size_t t = 0; t < view->rows; t += 1 + view->rows / SKEW_ROWS)
        if (!isnan(cells[t]))
            s.mean += values[taken++] = isnan(origin) ? cells[t] : log(fabs(cells[t] - origin));
    double count = (double)taken;
    s.mean /= count;
    for (size_t i = 0; i < taken; i++) {
        double z = values[i] - s.mean;
        s.variance += z * z / count;
        s.skewness += z * z * z / count;
        s.kurtosis += z * z * z * z / count;
    }
    s.skewness /= s.variance * sqrt(s.variance);
    s.kurtosis /= s.variance * s.variance;
    return s;
}

static double warped(struct warp w, double x) {
    return (log(fabs(x - w.origin)) - w.shift) * w.scale;
}

struct warp choose_warp(const struct view *view, size_t input, struct profile *p, double *floor) {
    struct summary raw = summarise(view, input, NAN);
    struct warp best = {0};
    double end = raw.skewness > 0 ? p->min : p->max;
    double most = LEAST_LOG_GAIN;
    double new_floor = *floor;
    for (size_t i = 0; i < COUNT_OF(origins) && fabs(raw.skewness) > 2 * MOST_SKEWNESS; i++) {
        double margin = origins[i] * (end - raw.mean);
        struct summary logs = summarise(view, input, end + margin);
        double gain = log(raw.variance / logs.variance) / 2 - logs.mean;
        /* The step between values is widest at the end; this takes it one sd of the logs short of
         * their mean. */
        double log_floor = *floor * exp(2 * (sqrt(logs.variance) - logs.mean));
        if (gain > most && fabs(logs.skewness) < MOST_SKEWNESS && logs.kurtosis < MOST_KURTOSIS &&
            log_floor < MOST_LOG_FLOOR * logs.variance) {
            most = gain;
            best = (struct warp){end + margin, logs.mean, sqrt(p->variance / logs.variance)};
            new_floor = log_floor * best.scale * best.scale;
        }
    }
    if (best.scale > 0) {
        double ends[] = {warped(best, p->min), warped(best, p->max)};
        p->min = fmin(ends[0], ends[1]);
        p->max = fmax(ends[0], ends[1]);
        *floor = new_floor;
    }
    return best;
}

double undo_warp(struct warp w, double z) {
    /* The input is centred, and the origin lies beyond one of its ends. */
    return w.scale > 0 ? w.origin - copysign(exp(z / w.scale + w.shift), w.origin) : z;
}

void apply_warp(struct warp warp, struct view *view, size_t input) {
    double *cells = (double *)gathered_cells(view, input);
    for (size_t t = 0; t < view->rows && warp.scale > 0; t++)
        cells[t] = warped(warp, cells[t]);
}
