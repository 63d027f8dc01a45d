/* What the search changes in its sample, so that awkward inputs and weights make no clusters of
 * their own. */
#ifndef MIXTURE_SELECT_CONDITION_H
#define MIXTURE_SELECT_CONDITION_H

#include "mixture/job.h"
#include "mixture/select/constants.h"

/* x becomes (ln |x - origin| - shift) scale. All zeros leave it as it is. */
struct warp {
    double origin, shift, scale;
};

/* Each has an entry for each input. */
struct conditioning {
    double *floors; /* for the search, as are the profiles */
    struct profile *profiles;
    double *final_floors;
    double *atoms; /* the share of the cells that were made missing */
    bool *derived;
    struct warp *warps; /* NULL until the first sample has been seen */
    bool reshaped;      /* some input is derived or warped */
};

/* In scratch memory. */
radial_status conditioning_new(struct mixture_job *job, const double *floors,
                               struct conditioning **out);
/* Changes a gathered view. The first one decides the warps. */
radial_status condition_sample(radial_context *ctx, struct conditioning *c, struct view *sample);

/* Replaces weights so unequal that a few rows would decide everything by their square root, or that
 * root's, with a note. A root keeps their order, and so the modes of a table of frequencies. */
radial_status temper_weights(struct fit *fit, struct view *view);

/* Makes the atoms of a gathered view missing, and gives their share of each input in `shares`.
 * Where that would leave too little, or take too long, it raises the input's floor so as to blur
 * them. */
radial_status hide_atoms(radial_context *ctx, struct view *view, double *shares, double *floors);

/* Marks the inputs that a product of powers of the earlier ones predicts almost exactly, and far
 * better than a line does. */
radial_status find_derived(radial_context *ctx, const struct view *view, uint64_t seed,
                           bool *derived);

/* Gives an input of a gathered view a warp if its logs are far more Gaussian than it is, and brings
 * its profile and its floor to the new scale. */
struct warp choose_warp(const struct view *view, size_t input, struct profile *profile,
                        double *floor);
void apply_warp(struct warp warp, struct view *view, size_t input);
/* The value that was warped to `z`. */
double undo_warp(struct warp warp, double z);

#endif
