/* What the search changes in its sample, so that awkward inputs make no clusters of their own: it
 * hides atoms (atoms.h), blurs derived inputs (derived.h) and takes logs of skewed ones (skew.h).
 */
#ifndef MIXTURE_SELECT_CONDITION_H
#define MIXTURE_SELECT_CONDITION_H

#include "mixture/job.h"
#include "mixture/select/skew.h"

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

#endif
