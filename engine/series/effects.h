/* What outside inputs add to a series, as far as that is linear. */
#ifndef SERIES_EFFECTS_H
#define SERIES_EFFECTS_H

#include "series/seasons.h"

enum { MOST_REGRESSORS = 64, MOST_EFFECT_ROWS = 2000 /* the latest */ };

/* Numbers, or flags for the levels of a text. None is missing. */
struct regressors {
    const double *columns[MOST_REGRESSORS];
    size_t count;
    bool same_step; /* they are known at the step that is forecast, and not only before it */
};

/* Fits to n values, and sets the effect at those and at the steps after them. The series starts at
 * row `first` of the regressors. Takes n + STEPWISE_WORKSPACE + (MOST_REGRESSORS + 1)
 * MOST_EFFECT_ROWS.
 */
void estimate_effects(struct workspace work, const struct regressors *inputs, size_t first,
                      const struct seasons *seasons, size_t n, const double *values, size_t steps,
                      double *effects);

#endif
