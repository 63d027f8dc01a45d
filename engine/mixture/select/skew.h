/* Gaussians cut a skewed input into a core and a tail. So the search reads it on a log scale. */
#ifndef MIXTURE_SELECT_SKEW_H
#define MIXTURE_SELECT_SKEW_H

#include "data/profile.h"

/* x becomes (ln |x - origin| - shift) scale. All zeros leave it as it is. */
struct warp {
    double origin, shift, scale;
};

/* Gives an input of a gathered view a warp if its logs are far more Gaussian than it is, and brings
 * its profile and its floor to the new scale. */
struct warp choose_warp(const struct view *view, size_t input, struct profile *profile,
                        double *floor);
void apply_warp(struct warp warp, struct view *view, size_t input);
/* The value that was warped to `z`. */
double undo_warp(struct warp warp, double z);

#endif
