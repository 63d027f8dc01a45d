/*
 * The effects of outside inputs are taken off, and the rest is forecast by the baseline and by an
 * autoregression. All of that is done again from each origin of a backtest, which gives the
 * autoregression its share and corrects the width of the intervals.
 */
#include "series/local.h"

#include "series/autoregression.h"
#include "series/stepwise.h"

#include <float.h>
#include <string.h>

enum {
    MOST_VALUES = 50000, /* the latest: five weeks of minutes */
    FEWEST_FOR_AUTOREGRESSION = 20,
    FEWEST_ORIGINS = 3, /* from which a backtest may overrule the repair of breaks */
};

/* The baseline's own variance counts as this many independent errors of the backtest. */
#define PRIOR_ERRORS 20.0
#define CLEARLY_LESS 0.7 /* of the error with those repairs; from 0.85 on, chance often decides */
#define CYCLIC_ERROR 0.9 /* of the baseline's, one step ahead */
/* In standard deviations: a line that rises less explains under a quarter of the variance. */
#define CYCLIC_RISE 1.7

static size_t special_doubles(const struct series *s) {
    return s->days || s->may_close ? 2 * s->n + s->steps : 0;
}

radial_status series_plan(radial_context *ctx, struct series *s) {
    s->test = backtest_plan(s->n, s->steps);
    size_t tested = s->test.origins * s->test.horizon;
    struct workspace memory = {
        SCRATCH(ctx, double, s->n + 2 * s->steps + 2 * tested + special_doubles(s))};
    TRY(ctx->status);
    s->repaired = workspace_take(&memory, s->n);
    s->ahead.mean = workspace_take(&memory, s->steps);
    s->ahead.sd = workspace_take(&memory, s->steps);
    s->test.forecasts = workspace_take(&memory, tested);
    s->test.truths = workspace_take(&memory, tested);
    s->special.effects = special_doubles(s) ? memory.next : NULL;
    return RADIAL_OK;
}

size_t series_workspace(const struct series *s) {
    size_t used = min_size(s->n, MOST_VALUES), steps = max_size(s->steps, s->test.horizon);
    return (special_doubles(s) ? 3 : 1) * s->n + 8 * used + 7 * steps +
           2 * s->test.origins * s->test.horizon + 12 * MOST_PHASES + STEPWISE_WORKSPACE +
           (s->inputs ? (MOST_REGRESSORS + 1) * MOST_EFFECT_ROWS : 0);
}

static bool tries_autoregression(const struct series *s) {
    return s->test.origins > 0 && s->test.first >= FEWEST_FOR_AUTOREGRESSION;
}

/* Forecasts from the first `known` values. `linear` is for the autoregression, and may be NULL. */
static double forecast_from(struct workspace work, const struct series *s, size_t known,
                            size_t steps, struct baseline *out, double *linear) {
    size_t skipped = known - min_size(known, MOST_VALUES);
    while (skipped < known && isnan(s->values[skipped]))
        skipped++;
    size_t n = known - skipped;
    const double *values = s->values + skipped;
    double *effects = workspace_take(&work, n + steps), *rest = workspace_take(&work, n);
    if (n == 0) {
        for (size_t h = 0; h < steps; h++)
            out->mean[h] = out->sd[h] = (linear ? linear : out->mean)[h] = NAN;
        return NAN;
    }
    if (s->inputs) {
        estimate_effects(work, s->inputs, s->first + skipped, &s->seasons, n, values, steps,
                         effects);
        for (size_t t = 0; t < n; t++)
            rest[t] = values[t] - effects[t];
        values = rest;
    }
    baseline_forecast(work, &s->seasons, n, values, steps, out);
    out->breaks.last_spike += skipped;
    out->breaks.last_shift += skipped;
    double linear_sd = NAN;
    if (linear && n >= FEWEST_FOR_AUTOREGRESSION)
        linear_sd =
            autoregression_forecast(work, &s->seasons, n, values, out->unbroken, steps, linear);
    else if (linear) /* after a long outage */
        memcpy(linear, out->mean, steps * sizeof *linear);
    for (size_t h = 0; h < steps && s->inputs; h++) {
        out->mean[h] += effects[n + h];
        if (linear)
            linear[h] += effects[n + h];
    }
    return linear_sd;
}

double series_repair_at(const struct series *s, size_t origin) {
    while (origin > 1 && isnan(s->repaired[origin - 1]))
        origin--;
    return s->repaired[origin - 1] - s->values[origin - 1];
}

/* A leap may be the work of an outside input, so with those nothing is repaired. */
static void repair(struct workspace work, struct series *s) {
    struct standardised scale = {0};
    if (!s->inputs && !s->ahead.unbroken)
        scale = standardise_repaired(work, &s->seasons, s->n, s->values, s->repaired);
    for (size_t t = 0; t < s->n; t++)
        s->repaired[t] = scale.changed ? scale.mean + scale.unit * s->repaired[t] : s->values[t];
}

/* Models are never quite right, so their variances are drawn towards the errors that they made. */
static void calibrate(struct series *s, const double *sds) {
    const struct backtest *test = &s->test;
    double squares[LONGEST_HORIZON], counts[LONGEST_HORIZON], factor = 1;
    for (size_t h = 0; h < test->horizon; h++) {
        squares[h] = counts[h] = 0;
        for (size_t i = h; i < test->origins * test->horizon; i += test->horizon) {
            double z = (test->truths[i] - test->forecasts[i]) / sds[i];
            squares[h] += isfinite(z) ? fmin(z * z, 25) : 0;
            counts[h] += isfinite(z) != 0;
        }
    }
    for (size_t h = 0; h < s->steps; h++) {
        double count = h < test->horizon ? sum_near_step(counts, test->horizon, h) : 0;
        if (count > 0) {
            double independent = sqrt(count * (double)test->origins);
            factor = sqrt(
                (PRIOR_ERRORS + independent * sum_near_step(squares, test->horizon, h) / count) /
                (PRIOR_ERRORS + independent));
        }
        s->ahead.sd[h] *= factor;
    }
}

/* Swings about a steady mean are what an autoregression is for. */
static bool seems_cyclic(const struct series *s) {
    double rise = fabs(line_slope(s->n, s->values)) * (double)s->n;
    return s->linear_sd < CYCLIC_ERROR * s->ahead.sd[0] &&
           rise < CYCLIC_RISE * summarise(s->n, s->values).sd;
}

/* Finds the seasons too: after the holidays, and before the closed steps. The values of ordinary
 * steps follow the effects in memory. */
static void set_special_steps_apart(struct workspace work, struct series *s) {
    struct special_days *special = &s->special;
    double *ordinary = special->effects ? special->effects + s->n + s->steps : NULL;
    if (ordinary) {
        find_special_days(work, s->days, s->week, s->n, s->values, s->steps, ordinary, special);
        s->values = ordinary;
    }
    find_seasons(work, s->n, s->values, s->any_season, &s->seasons);
    if (ordinary && special->multiplies)
        set_closed_steps_apart(&s->seasons, s->n, ordinary, s->steps, special->effects);
}

void series_finish(struct series *s) {
    for (size_t h = 0; h < s->steps && s->special.effects; h++) {
        s->ahead.mean[h] = on_special_day(&s->special, s->n + h, s->ahead.mean[h]);
        if (s->special.multiplies)
            s->ahead.sd[h] *= s->special.effects[s->n + h];
    }
}

/* Forecasts and backtests. With `as_it_is`, no spike or level shift is repaired. */
static void forecast_and_test(struct workspace work, struct series *s, bool as_it_is) {
    struct backtest *test = &s->test;
    size_t horizon = test->horizon;
    double *sds = workspace_take(&work, test->origins * horizon);
    double *linear_tests = workspace_take(&work, test->origins * horizon);
    double *linear = workspace_take(&work, s->steps);
    s->ahead.unbroken = as_it_is;
    s->linear_sd =
        forecast_from(work, s, s->n, s->steps, &s->ahead, tries_autoregression(s) ? linear : NULL);
    repair(work, s);
    for (size_t k = 0; k < test->origins; k++) {
        size_t origin = backtest_origin(test, k), at = k * horizon;
        double moved = series_repair_at(s, origin);
        forecast_from(work, s, origin, horizon,
                      &(struct baseline){test->forecasts + at, sds + at, s->ahead.unbroken},
                      tries_autoregression(s) ? linear_tests + at : NULL);
        for (size_t h = 0; h < horizon; h++)
            test->truths[at + h] = s->repaired[origin + h] - moved;
    }
    struct blend blend = {0};
    if (tries_autoregression(s)) {
        struct contest contest = {.is_likely = seems_cyclic(s)};
        contest_add(&contest, test, linear_tests);
        contest_settle(&contest, &blend);
    }
    calibrate(s, sds);
    blend_into(&blend, s->steps, linear, s->ahead.mean, s->ahead.sd);
    for (size_t at = 0; at < test->origins * horizon; at += horizon)
        blend_into(&blend, horizon, linear_tests + at, test->forecasts + at, NULL);
    s->autoregression_share = blend_mean_share(&blend, s->steps);
}

/* The mean over the origins of the log of the backtest's absolute error, against the values as they
 * were observed. In logs, since no forecast foresees a true break. */
static double observed_log_error(const struct series *s) {
    const struct backtest *test = &s->test;
    double sum = 0;
    for (size_t k = 0; k < test->origins; k++) {
        const double *truths = s->values + backtest_origin(test, k);
        double error = DBL_MIN;
        for (size_t h = 0; h < test->horizon; h++)
            error +=
                isnan(truths[h]) ? 0 : fabs(truths[h] - test->forecasts[k * test->horizon + h]);
        sum += log(error) / (double)test->origins;
    }
    return sum;
}

/* Jumps may be the series' own rhythm, which their repair would destroy. */
void series_forecast(struct workspace work, struct series *s) {
    set_special_steps_apart(work, s);
    forecast_and_test(work, s, false);
    if (s->ahead.unbroken || s->test.origins < FEWEST_ORIGINS)
        return;
    double repaired = observed_log_error(s);
    forecast_and_test(work, s, true);
    if (!(observed_log_error(s) < repaired + log(CLEARLY_LESS)))
        forecast_and_test(work, s, false);
}
