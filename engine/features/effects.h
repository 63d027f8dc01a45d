/* The effects on the target of texts with many levels. */
#ifndef FEATURES_EFFECTS_H
#define FEATURES_EFFECTS_H

#include "features/additive.h"

/* Fills in the effects of every field that has them. `held_out` has a place for each field, and
 * gets for those fields responses x rows effects, each estimated without its own row. */
radial_status effects_fit(radial_context *ctx, const struct additive *model, struct schema inputs,
                          double **held_out);

#endif
