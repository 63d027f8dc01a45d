/*
 * A regression on the inputs at the same step and a few before. The series' own level and season
 * would spoil it, so both sides are first passed through the filter (1 - a B)(1 - b B^period) that
 * leaves the least error, where B steps back.
 */
#include "series/effects.h"

#include "series/stepwise.h"

enum { MOST_DELAYS = 4 }; /* the same step, and three before */

static const struct filter {
    double recent, seasonal;
} filters[] = {{0, 0}, {0.6, 0}, {1, 0}, {0, 1}, {0.6, 1}, {1, 1}};

struct terms {
    const struct regressors *inputs;
    size_t first, delays, least_delay;
};

static double term_at(const struct terms *terms, size_t term, size_t t) {
    size_t delay = terms->least_delay + term % terms->delays;
    return terms->inputs->columns[term / terms->delays][terms->first + t - min_size(t, delay)];
}

static double filtered(struct filter f, double now, double before, double cycle_ago,
                       double before_that) {
    return now - f.recent * before - f.seasonal * (cycle_ago - f.recent * before_that);
}

/* The last candidate is time itself, which takes up a trend. */
static void regress(struct workspace work, const struct terms *terms, struct filter f,
                    size_t period, size_t n, const double *x, struct stepwise *r) {
    size_t room = min_size(n, MOST_EFFECT_ROWS);
    double *cells = workspace_take(&work, (r->count + 1) * room);
    r->rows = 0;
    for (size_t t = max_size(n - room, period + 1); t < n; t++) {
        double *row = cells + r->rows;
        row[r->count * room] = filtered(f, x[t], x[t - 1], x[t - period], x[t - period - 1]);
        row[(r->count - 1) * room] = (double)t / (double)n;
        for (size_t i = 0; i + 1 < r->count; i++)
            row[i * room] =
                filtered(f, term_at(terms, i, t), term_at(terms, i, t - 1),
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
    period = 2 * period <= n ? period : 0;
    double *x = workspace_take(&work, n);
    struct standardised scale = standardise(n, values, x);
    struct stepwise best = {.score = INFINITY};
    for (size_t i = 0; i < COUNT_OF(filters) && (period || filters[i].seasonal == 0); i++) {
        struct stepwise r = {.count = min_size(inputs->count * terms.delays + 1, MOST_REGRESSORS)};
        regress(work, &terms, filters[i], period, n, x, &r);
        if (r.score < best.score)
            best = r;
    }
    for (size_t t = 0; t < n + steps; t++) {
        effects[t] = 0;
        for (size_t i = 0; i + 1 < best.count; i++)
            effects[t] += best.slopes[i] ? scale.unit * best.slopes[i] * term_at(&terms, i, t) : 0;
    }
}
