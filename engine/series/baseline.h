/* The forecast from level, trend and seasons, which any series gets. */
#ifndef SERIES_BASELINE_H
#define SERIES_BASELINE_H

#include "series/breaks.h"

struct baseline {
    double *mean, *sd; /* the caller's, for each step ahead */
    bool unbroken;     /* true spares the search for breaks; it is set if that finds none */
    double log_share;  /* the weight of the logarithmic scale */
    double freedom;    /* the degrees of freedom of `sd` */
    struct breaks breaks;
};

/* x[0] must be present, and no value infinite. Takes 5 n + 3 steps +
 * 12 MOST_PHASES of the workspace. */
void baseline_forecast(struct workspace work, const struct seasons *seasons, size_t n,
                       const double *x, size_t steps, struct baseline *out);

#endif
