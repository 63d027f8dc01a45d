/* Which cycles of the calendar a column of dates should get. */
#ifndef FEATURES_CYCLES_H
#define FEATURES_CYCLES_H

#include "features/additive.h"

/* Adds the terms of each cycle in which the model's residuals vary beyond chance, and takes that
 * variation off them. `days` is the field's first feature in the model's view. */
radial_status cycles_choose(radial_context *ctx, struct additive *model, const struct feature *days,
                            radial_field *field);

#endif
