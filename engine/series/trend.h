/* Continuing the level and slope of a series that has no seasons. */
#ifndef SERIES_TREND_H
#define SERIES_TREND_H

#include "series/values.h"

struct trend {
    double *mean, *variance; /* the caller's, for each step ahead */
    double level;            /* at the last value */
    double steady_share;     /* the weight of the models of a steady slope under noise */
    double log_evidence;     /* of the values after the first, but for a term in their number */
};

/* x[0] must be present. The values should be of the order of 1, and centred. */
void trend_forecast(enum isa isa, size_t n, const double *x, size_t steps, struct trend *out);

#endif
