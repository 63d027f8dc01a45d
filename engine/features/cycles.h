/* Which cycles of the calendar a column of times should get. */
#ifndef FEATURES_CYCLES_H
#define FEATURES_CYCLES_H

#include "data/profile.h"
#include "features/additive.h"

/* The length of a day in a column of numbers, if they could be times; else 0. A wrong guess does no
 * harm, since a cycle must prove itself. */
double day_in_numbers(const char *name, const struct profile *profile);

/* Adds the terms of each cycle in which the model's residuals vary beyond chance, and takes that
 * variation off them. `days` is the field's first feature in the model's view. */
radial_status cycles_choose(radial_context *ctx, struct additive *model, const struct feature *days,
                            radial_field *field);

#endif
