/* The search for the number of components, and for a good start where that is fixed. */
#ifndef MIXTURE_SELECT_SEARCH_H
#define MIXTURE_SELECT_SEARCH_H

#include "mixture/select/candidate.h"

/* Given its settings, leaves `best`, `records` and `linkage` in the search, in scratch memory. */
radial_status search_run(struct search *s);

/* Every component of the best looks Gaussian, and next to no row is in doubt. */
bool search_is_clear(const struct search *s);

/* Splits and prunes the best while that gains; if `thorough`, also by unpromising moves. */
radial_status search_improve(struct search *s, bool thorough);
/* Removes components while that promises a gain or there are too many. */
radial_status search_prune(struct search *s, struct candidate **c);

/* Sets `linkage` for the best, with at least `least` clusters if it has so many components. */
radial_status link_best(struct search *s, size_t least);
/* Where the rows' neighbours show shapes that the linked best has missed, tries smaller pieces. */
radial_status refine_shapes(struct search *s);

#endif
