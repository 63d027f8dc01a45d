#include "series/closed.h"

#include <string.h>

enum { CLOSED_CYCLES = 4 }; /* the latest, in all of which a closed step was 0 */

/* Of the open steps. With more, over one phase in 10,000 would seem closed by chance. */
#define CHANCE_ZEROS 0.1

/* The longest whole season that has come round so often; 0 if none has. */
static size_t period_of(const struct seasons *seasons, size_t n, double cycles) {
    size_t period = 0;
    for (size_t i = 0; i < seasons->count; i++)
        if (seasons->periods[i] == floor(seasons->periods[i]) &&
            cycles * seasons->periods[i] <= (double)n)
            period = (size_t)seasons->periods[i];
    return period;
}

/* Among the latest values that are present at the phase of step n + ahead. */
static size_t count_zeros(size_t n, const double *x, size_t period, size_t ahead) {
    size_t zeros = 0, seen = 0;
    for (size_t t = n + ahead; t >= period && seen < CLOSED_CYCLES;) {
        t -= period;
        seen += !isnan(x[t]);
        zeros += x[t] == 0;
    }
    return zeros;
}

static void fill_closed_steps(size_t n, const double *values, const double *factors, size_t period,
                              double *x) {
    double sum = 0, count = 0;
    for (size_t t = 0; t < n + period; t++) {
        /* The sums cover the cycle before t; the first cycle is filled once it is complete. */
        for (size_t at = t == period ? 0 : t; t >= period && at <= t && at < n; at++)
            x[at] = factors[at] == 0 && values[at] == 0 && count > 0 ? fmax(0, sum / count) : x[at];
        if (t < n && factors[t] > 0 && !isnan(values[t]))
            sum += values[t], count++;
        if (t >= period && factors[t - period] > 0 && !isnan(values[t - period]))
            sum -= values[t - period], count--;
    }
}

double set_closed_steps_apart(struct workspace work, const struct seasons *seasons, size_t n,
                              double *x, size_t steps, double *factors) {
    size_t period = period_of(seasons, n, CLOSED_CYCLES), open = 0, chance = 0;
    for (size_t ahead = 0; ahead < period; ahead++) {
        size_t zeros = count_zeros(n, x, period, ahead);
        open += zeros < CLOSED_CYCLES;
        chance += zeros < CLOSED_CYCLES ? zeros : 0;
    }
    if (open == period || (double)chance >= CHANCE_ZEROS * CLOSED_CYCLES * (double)open)
        return 1;
    for (size_t ahead = 0; ahead < period; ahead++) {
        bool is_closed = count_zeros(n, x, period, ahead) == CLOSED_CYCLES;
        for (size_t t = (n + ahead) % period; is_closed && t < n + steps; t += period)
            factors[t] = t < n && x[t] > 0 ? factors[t] : 0;
    }
    /* In under two cycles, what is filled in would pass for part of the season's shape. */
    size_t longest = period_of(seasons, n, 1);
    if (2 * longest <= n)
        fill_closed_steps(n, memcpy(workspace_take(&work, n), x, n * sizeof *x), factors, longest,
                          x);
    return (double)open / (double)period;
}
