/*
 * The share w of a rival that minimises the squared error of the blend, sum (e - w d)^2, is
 * sum(e d) / sum(d^2). It is granted as far as the gain, ln(error before / error after), clears a
 * hurdle that falls steeply with the number of origins: those of a short series overlap so much
 * that luck often halves the error.
 */
#include "series/backtest.h"

enum {
    FEWEST_ORIGINS = 3,
    VALUES_PER_ORIGIN = 40,
    FEWEST_KNOWN = 3,
    USUAL_HORIZON = 12, /* also where fewer steps are asked for: one step says too little */
    HORIZONS_PER_SERIES = 6,
    HELD_OUT_PART = 5, /* the origins lie in the last fifth, */
    HELD_OUT_HORIZONS = 20,
};

#define FIRST_HURDLE 2.3 /* a tenth of the squared error, with the fewest origins */
#define LIKELY_HURDLE 0.3
#define STEP_HURDLE 0.7 /* for one step by itself, of which there are many to be lucky in */
#define LEAST_HURDLE 0.04
/* A rival that mostly has under this share of the error takes all: a blend would spoil it
 * everywhere for the sake of its rare failures. */
#define FAR_NEARER 0.2
#define SELECTION_MARGIN 1.05 /* shares are fitted to the errors that then judge the blend */

struct backtest backtest_plan(size_t n, size_t steps) {
    if (n <= FEWEST_KNOWN)
        return (struct backtest){0};
    struct backtest test = {min_size(max_size(n / VALUES_PER_ORIGIN, FEWEST_ORIGINS), MOST_ORIGINS),
                            min_size(min_size(max_size(steps, USUAL_HORIZON), LONGEST_HORIZON),
                                     max_size(1, n / HORIZONS_PER_SERIES))};
    test.origins = min_size(test.origins, n - FEWEST_KNOWN);
    size_t span = min_size(n / HELD_OUT_PART, HELD_OUT_HORIZONS * test.horizon);
    /* An odd spacing meets more of a season's phases. */
    test.spacing = span > test.horizon ? (span - test.horizon) / max_size(1, test.origins - 1) : 1;
    test.spacing |= 1;
    test.first = n - test.horizon - (test.origins - 1) * test.spacing;
    return test;
}

/* Each series is measured by its own error, so that all count alike. */
void contest_add(struct contest *contest, const struct backtest *test, const double *rival) {
    size_t count = test->origins * test->horizon;
    double unit = 0;
    for (size_t i = 0; i < count; i++)
        unit = isnan(test->truths[i] - test->forecasts[i])
                   ? unit
                   : hypot(unit, test->truths[i] - test->forecasts[i]);
    for (size_t i = 0; i < count && unit > 0; i++) {
        double e = (test->truths[i] - test->forecasts[i]) / unit;
        double d = (rival[i] - test->forecasts[i]) / unit;
        if (isnan(e + d))
            continue;
        contest->errors[i % test->horizon] += e * e;
        contest->products[i % test->horizon] += e * d;
        contest->distances[i % test->horizon] += d * d;
        contest->votes[i % test->horizon] += fabs(e - d) < FAR_NEARER * fabs(e) ? 1 : -1;
    }
    contest->horizon = max_size(contest->horizon, test->horizon);
    contest->origins += test->origins;
}

double sum_near_step(const double *by_step, size_t horizon, size_t h) {
    double sum = 0;
    for (size_t near = h / 2; near < min_size(2 * h + 3, horizon); near++)
        sum += by_step[near];
    return sum;
}

struct sums {
    double errors, products, distances;
};

static double best_share(struct sums s) {
    return s.distances > 0 ? clamp(s.products / s.distances, 0, 1) : 0;
}

static double error_left(struct sums s, double share) {
    double left = s.errors - share * (2 * s.products - share * s.distances);
    return s.errors > 0 ? clamp(left / s.errors, 1e-14, 1) : 1;
}

void contest_settle(const struct contest *c, struct blend *out) {
    out->horizon = 0;
    if (c->origins < FEWEST_ORIGINS)
        return;
    struct sums near[LONGEST_HORIZON];
    double gains[LONGEST_HORIZON], gain = 0;
    for (size_t h = 0; h < c->horizon; h++) {
        near[h] = (struct sums){sum_near_step(c->errors, c->horizon, h),
                                sum_near_step(c->products, c->horizon, h),
                                sum_near_step(c->distances, c->horizon, h)};
        gains[h] = -log(error_left(near[h], best_share(near[h])));
        gain += gains[h] / (double)c->horizon;
    }
    /* A step goes by the mean gain or by its own, since chaos can be foreseen only so far. */
    double hurdle = fmax(LEAST_HURDLE, (c->is_likely ? LIKELY_HURDLE : FIRST_HURDLE) *
                                           pow(FEWEST_ORIGINS / (double)c->origins, 3));
    for (size_t h = 0; h < c->horizon; h++) {
        double lead = fmax(gain / hurdle, gains[h] / fmax(hurdle, STEP_HURDLE));
        double share = lead > 1 ? best_share(near[h]) * -expm1(2 * (1 - lead)) : 0;
        out->horizon = share > 0 ? c->horizon : out->horizon;
        out->shares[h] = share > 0.5 && sum_near_step(c->votes, c->horizon, h) > 0 ? 1 : share;
        out->error_ratios[h] =
            fmin(1, SELECTION_MARGIN * sqrt(error_left(near[h], out->shares[h])));
    }
}

void blend_grant_first(struct blend *blend, double error_ratio) {
    if (blend->horizon == 0)
        *blend = (struct blend){2, .error_ratios = {1, 1}};
    blend->shares[0] = 1;
    blend->error_ratios[0] = fmin(blend->error_ratios[0], error_ratio);
}

void blend_into(const struct blend *blend, size_t steps, const double *rival, double *mean,
                double *sd) {
    for (size_t h = 0; h < steps && blend->horizon > 0; h++) {
        size_t tested = min_size(h, blend->horizon - 1);
        double share = blend->shares[tested];
        mean[h] = share == 1  ? rival[h]
                  : share > 0 ? mean[h] + share * (rival[h] - mean[h])
                              : mean[h];
        if (sd) /* beyond the horizon, the error may grow in step with the distance */
            sd[h] *=
                fmin(1, blend->error_ratios[tested] * sqrt((double)(h + 1) / (double)(tested + 1)));
    }
}

double blend_mean_share(const struct blend *blend, size_t steps) {
    double sum = 0;
    for (size_t h = 0; h < steps && blend->horizon > 0; h++)
        sum += blend->shares[min_size(h, blend->horizon - 1)];
    return sum / (double)steps;
}
