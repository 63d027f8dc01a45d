/* With few rows, the halves of a uniform box can pass for two Gaussians. */
#ifndef MIXTURE_SELECT_BOX_H
#define MIXTURE_SELECT_BOX_H

#include "mixture/select/candidate.h"

/* Whether one box explains the rows better than the best does, and they are even within it. */
radial_status test_box(struct search *s, bool *is_box);

#endif
