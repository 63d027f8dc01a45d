#include "series/closed.h"

enum { CLOSED_CYCLES = 4 }; /* the latest, in all of which a closed step was 0 */

/* Of the open steps. With more, over one phase in 10,000 would seem closed by chance. */
#define CHANCE_ZEROS 0.1

/* The longest whole season that has come round often enough; 0 if none has. */
static size_t period_of(const struct seasons *seasons, size_t n) {
    size_t period = 0;
    for (size_t i = 0; i < seasons->count; i++)
        if (seasons->periods[i] == floor(seasons->periods[i]) &&
            CLOSED_CYCLES * seasons->periods[i] <= (double)n)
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

void set_closed_steps_apart(const struct seasons *seasons, size_t n, double *x, size_t steps,
                            double *factors) {
    size_t period = period_of(seasons, n), open = 0, chance = 0;
    for (size_t ahead = 0; ahead < period; ahead++) {
        size_t zeros = count_zeros(n, x, period, ahead);
        open += zeros < CLOSED_CYCLES;
        chance += zeros < CLOSED_CYCLES ? zeros : 0;
    }
    if ((double)chance >= CHANCE_ZEROS * CLOSED_CYCLES * (double)open)
        return;
    for (size_t ahead = 0; ahead < period; ahead++) {
        bool is_closed = count_zeros(n, x, period, ahead) == CLOSED_CYCLES;
        for (size_t t = (n + ahead) % period; is_closed && t < n + steps; t += period)
            if (t >= n || x[t] == 0) {
                factors[t] = 0;
                if (t < n)
                    x[t] = NAN;
            }
    }
}
