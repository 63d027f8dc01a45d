/* From the best Gaussians to clusters of any shape. */
#ifndef MIXTURE_SELECT_SHAPES_H
#define MIXTURE_SELECT_SHAPES_H

#include "mixture/select/candidate.h"

/* Sets `linkage` for the best, with at least `least` clusters if it has so many components. */
radial_status link_best(struct search *s, size_t least);
/* Links the best, unless its rows are one uniform box. No straight cut may reveal the arms of a
 * spiral. So where the rows' neighbours show structure that the best has missed, this fits smaller
 * pieces, and makes them the best if one of the old components straddles two of their clusters. */
radial_status find_shapes(struct search *s);

#endif
