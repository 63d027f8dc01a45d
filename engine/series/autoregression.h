/* A linear forecast from recent and seasonal lags, for the cycles and echoes that trends miss. */
#ifndef SERIES_AUTOREGRESSION_H
#define SERIES_AUTOREGRESSION_H

#include "series/seasons.h"

/* Returns the standard deviation to expect one step ahead. Takes 2 (n + steps) + STEPWISE_WORKSPACE
 * of the workspace. */
double autoregression_forecast(struct workspace work, const struct seasons *seasons, size_t n,
                               const double *values, bool unbroken, size_t steps, double *ahead);

#endif
