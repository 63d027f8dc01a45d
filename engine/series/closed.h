/* Steps of a season at which a series is always 0, as a shop's sales are on Sundays or at night. */
#ifndef SERIES_CLOSED_H
#define SERIES_CLOSED_H

#include "series/seasons.h"

/* Gives such steps a factor of 0 and makes them missing in x, so that the rest may be taken in
 * logarithms. */
void set_closed_steps_apart(const struct seasons *seasons, size_t n, double *x, size_t steps,
                            double *factors);

#endif
