/*
 * Breaks are repaired, seasons taken out and the trend continued, once on the values themselves
 * and, if all are positive, once on their logarithms. The two forecasts are averaged by a small
 * power of their evidence, as the families of trends are.
 */
#include "series/baseline.h"

#include "series/trend.h"

#include <string.h>

enum { TREND_VALUES = 400 }; /* the latest; older ones no longer bear on level or slope */

#define BREAK_COST 12.0  /* in ln(evidence): that of an error just short of being a break */
#define SCALE_POWER 0.15 /* of the evidence; 0.02 does as well on long series */

struct scaled {
    bool logarithmic, unbroken;
    double *mean, *sd;
    double log_evidence; /* for each error, in the data's units */
    double errors, parameters;
    struct breaks breaks;
};

/* Compound growth seldom lasts, so it goes on in a straight line, but for the share that has been
 * steady, and that only until it has grown as much again as it had. Decay stays geometric. */
static double from_logarithm(double level, double growth, double steady, double grown) {
    double compound = fmin(growth, grown);
    return exp(level) * (growth > 0 ? (1 - steady) * (1 + growth) +
                                          steady * exp(compound) * (1 + growth - compound)
                                    : exp(growth));
}

static void forecast_on_scale(struct workspace work, const struct seasons *seasons, size_t n,
                              const double *values, size_t steps, struct scaled *s) {
    double *x = workspace_take(&work, n), *season = workspace_take(&work, steps);
    for (size_t t = 0; t < n; t++)
        x[t] = s->logarithmic ? log(values[t]) : values[t];
    struct summary all = summarise(n, x);
    double unit = standardise(n, x, x).unit, log_units = 0;
    if (!s->unbroken && (s->logarithmic || !is_intermittent(all)))
        s->breaks = repair_breaks(work, seasons, n, x);
    s->parameters = remove_seasons(work, seasons, n, x, steps, season);

    size_t first = n - min_size(n, TREND_VALUES);
    while (isnan(x[first]) && first > 0)
        first--;
    struct trend trend = {s->mean, s->sd};
    trend_forecast(work.isa, n - first, x + first, steps, &trend);
    for (size_t t = first + 1; t < n; t++)
        if (!isnan(x[t])) {
            s->errors++;
            log_units += s->logarithmic ? log(values[t]) : 0;
        }
    double errors = fmax(s->errors, 1);
    double repairs = BREAK_COST * (double)count_breaks(s->breaks);
    s->log_evidence =
        (trend.log_evidence - log_units - repairs) / errors + log(errors) / 2 - log(unit);
    for (size_t h = 0; h < steps; h++) {
        double level = all.mean + unit * (trend.level + season[h]);
        double growth = unit * (s->mean[h] - trend.level);
        s->mean[h] = s->logarithmic
                         ? from_logarithm(level, growth, trend.steady_share, all.most - all.least)
                         : level + growth;
        s->sd[h] = unit * sqrt(s->sd[h]) * (s->logarithmic ? s->mean[h] : 1);
    }
}

void baseline_forecast(struct workspace work, const struct seasons *seasons, size_t n,
                       const double *x, size_t steps, struct baseline *out) {
    struct summary all = summarise(n, x);
    struct scaled plain = {false, out->unbroken, out->mean, out->sd};
    struct scaled logs = {true, out->unbroken, workspace_take(&work, steps),
                          workspace_take(&work, steps)};
    double weights[2] = {1, 0};
    forecast_on_scale(work, seasons, n, x, steps, &plain);
    if (all.least > 0 && all.sd > 0) {
        forecast_on_scale(work, seasons, n, x, steps, &logs);
        weights[0] = 0;
        weights[1] = SCALE_POWER * plain.errors * (logs.log_evidence - plain.log_evidence);
        normalise_logs(2, weights);
    }
    for (size_t h = 0; h < steps && weights[1] > 0; h++) {
        out->mean[h] = weights[0] * plain.mean[h] + weights[1] * logs.mean[h];
        out->sd[h] = weights[0] * plain.sd[h] + weights[1] * logs.sd[h];
    }
    for (size_t h = 0; h < steps && all.least >= 0; h++)
        out->mean[h] = fmax(out->mean[h], 0);
    const struct scaled *favoured = weights[1] > weights[0] ? &logs : &plain;
    out->unbroken = count_breaks(plain.breaks) + count_breaks(logs.breaks) == 0;
    out->log_share = weights[1];
    out->freedom = fmax(1, favoured->errors - favoured->parameters);
    out->breaks = favoured->breaks;
}
