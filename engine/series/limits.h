/* The values that a series cannot go beyond. */
#ifndef SERIES_LIMITS_H
#define SERIES_LIMITS_H

#include "series/values.h"

struct limits {
    double lowest, highest;
};

#define NO_LIMITS ((struct limits){-INFINITY, INFINITY})

/* Counts and amounts stay at 0 or above, and shares at 1 or 100 or below. */
struct limits limits_of(const char *name, size_t n, const double *x);

static inline double within_limits(struct limits limits, double value) {
    return clamp(value, limits.lowest, limits.highest);
}

#endif
