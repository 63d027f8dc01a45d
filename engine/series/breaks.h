/* Spikes and level shifts. */
#ifndef SERIES_BREAKS_H
#define SERIES_BREAKS_H

#include "series/seasons.h"

struct breaks {
    size_t spikes, shifts;
    size_t last_spike, last_shift; /* places in the series */
};

static inline size_t count_breaks(struct breaks breaks) {
    return breaks.spikes + breaks.shifts;
}

/* Where a fifth of the values are 0, a leap is no break but the series' nature. */
static inline bool is_intermittent(struct summary values) {
    return 5 * values.zeros >= values.count;
}

/* Makes each spike a missing value, and moves what came before each shift to the new level. The
 * values must be standardised, and x[0] present. Takes n of the workspace. */
struct breaks repair_breaks(struct workspace work, const struct seasons *seasons, size_t n,
                            double *x);

/* Standardises the values into x, and repairs those unless they are intermittent. */
struct standardised standardise_repaired(struct workspace work, const struct seasons *seasons,
                                         size_t n, const double *values, double *x);

#endif
