/*
 * A regression on the inputs at the same step and a few before. The series' own level and season
 * would spoil it, so both sides are first differenced over a step, a season, both or neither,
 * whichever leaves the least error.
 */
#include "series/effects.h"

#include "series/stepwise.h"

enum { MOST_DELAYS = 4 }; /* the same step, and three before */

struct terms {
    const struct regressors *inputs;
    size_t first, delays, least_delay;
    size_t period;
    bool by_step, by_season; /* the differences that are taken */
};

static double term_at(const struct terms *terms, size_t term, size_t t) {
    size_t delay = terms->least_delay + term % terms->delays;
    return terms->inputs->columns[term / terms->delays][terms->first + t - min_size(t, delay)];
}

static double differenced(const struct terms *d, double now, double before, double cycle_ago,
                          double before_that) {
    return now - d->by_step * before - d->by_season * (cycle_ago - d->by_step * before_that);
}

/* The last candidate is time itself, which takes up a trend. */
static void regress(struct workspace work, const struct terms *terms, size_t n, const double *x,
                    struct stepwise *r) {
    size_t room = min_size(n, MOST_EFFECT_ROWS), period = terms->period;
    double *cells = workspace_take(&work, (r->count + 1) * room);
    r->rows = 0;
    for (size_t t = max_size(n - room, period + 1); t < n; t++) {
        double *row = cells + r->rows;
        row[r->count * room] = differenced(terms, x[t], x[t - 1], x[t - period], x[t - period - 1]);
        row[(r->count - 1) * room] = (double)t / (double)n;
        for (size_t i = 0; i + 1 < r->count; i++)
            row[i * room] =
                differenced(terms, term_at(terms, i, t), term_at(terms, i, t - 1),
                            term_at(terms, i, t - period), term_at(terms, i, t - period - 1));
        r->rows += !isnan(row[r->count * room]);
    }
    for (size_t i = 0; i <= r->count; i++)
        r->columns[i] = cells + i * room;
    r->price = log((double)(r->rows * r->count) + 1);
    r->score = INFINITY;
    if (r->rows > 0)
        stepwise_fit(work, r);
}

void estimate_effects(struct workspace work, const struct regressors *inputs, size_t first,
                      const struct seasons *seasons, size_t n, const double *values, size_t steps,
                      double *effects) {
    struct terms terms = {inputs, first, max_size(1, (MOST_REGRESSORS - 1) / inputs->count),
                          !inputs->same_step};
    terms.delays = min_size(terms.delays, MOST_DELAYS);
    size_t period = seasons->count ? (size_t)lround(seasons->periods[0]) : 0;
    terms.period = 2 * period <= n ? period : 0;
    double *x = workspace_take(&work, n);
    struct standardised scale = standardise(n, values, x);
    struct stepwise best = {.score = INFINITY};
    for (int i = 0; i < (terms.period ? 4 : 2); i++) {
        terms.by_step = i % 2, terms.by_season = i / 2;
        struct stepwise r = {.count = min_size(inputs->count * terms.delays + 1, MOST_REGRESSORS)};
        regress(work, &terms, n, x, &r);
        if (r.score < best.score)
            best = r;
    }
    for (size_t t = 0; t < n + steps; t++) {
        effects[t] = 0;
        for (size_t i = 0; i + 1 < best.count; i++)
            effects[t] += best.slopes[i] ? scale.unit * best.slopes[i] * term_at(&terms, i, t) : 0;
    }
}
