/*
 * The mean of several autoregressions: one on the values, and for each season one on their changes
 * over a cycle. Those have no intercept ahead, so that a drift lasts only as long as its lags say.
 */
#include "series/autoregression.h"

#include "series/breaks.h"
#include "series/stepwise.h"

#include <string.h>

enum {
    RECENT_LAGS = 24,
    VALUES_PER_LAG = 8,
    SEASONAL_CYCLES = 7, /* reaches a week of days */
    MOST_ROWS = 4000,    /* the latest */
};

#define LAG_PRICE 4.0 /* between the AIC's and the BIC's */

_Static_assert(RECENT_LAGS + 4 * SEASONAL_CYCLES * MOST_SEASONS <= MOST_TERMS, "the lags must fit");

/* The latest, and four around each of the last cycles. */
static size_t list_lags(const struct seasons *seasons, size_t n, size_t *lags) {
    size_t count = 0;
    while (count < min_size(RECENT_LAGS, max_size(2, n / VALUES_PER_LAG)))
        lags[count] = count + 1, count++;
    for (size_t i = 0; i < seasons->count; i++)
        for (size_t cycle = 1; cycle <= SEASONAL_CYCLES; cycle++) {
            size_t middle = (size_t)lround((double)cycle * seasons->periods[i]);
            for (size_t lag = middle - 1; lag <= middle + 2 && 3 * middle <= n; lag++)
                if (lag > lags[count - 1])
                    lags[count++] = lag;
        }
    return count;
}

/* Continues x by the steps, through its changes over `span`, or for a span of 0 through itself.
 * Returns the standard deviation to expect one step ahead. */
static double continue_changes(struct workspace work, const struct seasons *seasons, size_t span,
                               size_t n, size_t steps, double *x) {
    double *changes = workspace_take(&work, n + steps);
    size_t lags[MOST_TERMS];
    struct stepwise r = {.count = list_lags(seasons, n - span, lags), .price = LAG_PRICE};
    r.rows = min_size(n - span - lags[r.count - 1], MOST_ROWS);
    for (size_t t = span; t < n; t++)
        changes[t] = x[t] - (span ? x[t - span] : 0);
    for (size_t i = 0; i <= r.count; i++)
        r.columns[i] = changes + n - r.rows - (i < r.count ? lags[i] : 0);
    stepwise_fit(work, &r);
    struct summary past = summarise(n, x);
    struct envelope bounds = envelope_of(past.least, past.most, n);
    for (size_t t = n; t < n + steps; t++) {
        double before = span ? x[t - span] : 0, next = span ? before : r.intercept;
        for (size_t i = 0; i < r.count; i++)
            next += r.slopes[i] * changes[t - lags[i]];
        x[t] = envelope_clamp(bounds, t - n, next);
        changes[t] = x[t] - before;
    }
    return stepwise_error(&r);
}

double autoregression_forecast(struct workspace work, const struct seasons *seasons, size_t n,
                               const double *values, bool unbroken, size_t steps, double *ahead) {
    double *x = workspace_take(&work, n + steps), count = 1;
    struct standardised scale =
        unbroken ? standardise(n, values, x) : standardise_repaired(work, seasons, n, values, x);
    fill_missing(n, x);
    double sd = continue_changes(work, seasons, 0, n, steps, x);
    memcpy(ahead, x + n, steps * sizeof *ahead);
    for (size_t i = 0; i < seasons->count && sd > EXACT_SD; i++) {
        double period = seasons->periods[i];
        if (period != floor(period) || 3 * period > (double)n)
            continue;
        continue_changes(work, seasons, (size_t)period, n, steps, x);
        count++;
        for (size_t h = 0; h < steps; h++)
            ahead[h] += x[n + h];
    }
    for (size_t h = 0; h < steps; h++)
        ahead[h] = scale.mean + scale.unit * ahead[h] / count;
    return scale.unit * sd;
}
