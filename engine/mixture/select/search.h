/* The search for the number of components, and for a good start where that is fixed. */
#ifndef MIXTURE_SELECT_SEARCH_H
#define MIXTURE_SELECT_SEARCH_H

#include "mixture/select/candidate.h"

/* Leaves `best`, `records` and `linkage` in a search, in scratch memory, whose settings are made.
 */
radial_status search_run(struct search *s);

/* Every component of the best looks Gaussian, and next to no row is in doubt. */
bool search_is_clear(const struct search *s);

/* Splits and prunes the best while that gains; if `thorough`, also by moves that promise nothing.
 */
radial_status search_improve(struct search *s, bool thorough);
/* Removes components while that promises a gain or there are too many. */
radial_status search_prune(struct search *s, struct candidate **c);

#endif
