/* An input that is a formula of the others, such as a ratio, bends the rows into a thin sheet,
 * which Gaussians can only tile. It tells nothing new, so the search does without it. */
#ifndef MIXTURE_SELECT_DERIVED_H
#define MIXTURE_SELECT_DERIVED_H

#include "data/view.h"

/* Marks the inputs that a product of powers of the earlier ones, or a quadratic in them, predicts
 * almost exactly, and far better than a line does. */
radial_status find_derived(radial_context *ctx, const struct view *view, uint64_t seed,
                           bool *derived);

#endif
