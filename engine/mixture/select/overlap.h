/* Harmony's penalty for components that overlap. */
#ifndef MIXTURE_SELECT_OVERLAP_H
#define MIXTURE_SELECT_OVERLAP_H

#include "mixture/select/partition.h"

/* Sets each border's penalty. That of a halo, a wide component around a narrow one, is infinite. */
radial_status penalise_overlaps(radial_context *ctx, const struct subsample *sample,
                                const struct components *model, struct partition *partition);

#endif
