/* The search for the number of components, and for a good start where that is fixed. */
#ifndef MIXTURE_SELECT_SEARCH_H
#define MIXTURE_SELECT_SEARCH_H

#include "mixture/select/candidate.h"

/* Leaves `best` and `records` in a search, in scratch memory, whose first six members are set. */
radial_status search_run(struct search *s);

#endif
