/* What harmony penalties for components that overlap. */
#ifndef MIXTURE_SELECT_OVERLAP_H
#define MIXTURE_SELECT_OVERLAP_H

#include "mixture/select/partition.h"

/* Charges each border the entropy that its two sides would have if only their places told them
 * apart, unless a dip lies between. A halo around another component is charged infinity. */
radial_status penalise_overlaps(radial_context *ctx, const struct subsample *sample,
                                const struct components *model, struct partition *partition);

#endif
