/* Steps of a season at which a series is always 0, as a shop's sales are on Sundays or at night. */
#ifndef SERIES_CLOSED_H
#define SERIES_CLOSED_H

#include "series/seasons.h"

/* Gives such steps a factor of 0, and in x the mean of the cycle before, so that the rest may be
 * taken in logarithms. The effects must be factors. Returns the share of the steps that are open.
 * Takes n of the workspace. */
double set_closed_steps_apart(struct workspace work, const struct seasons *seasons, size_t n,
                              double *x, size_t steps, double *factors);

#endif
