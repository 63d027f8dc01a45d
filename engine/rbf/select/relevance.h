/* Inputs that have no bearing on the target, which units would otherwise use to fit noise. */
#ifndef RBF_SELECT_RELEVANCE_H
#define RBF_SELECT_RELEVANCE_H

#include "rbf/select/search.h"

/* If many inputs look idle, searches again without them, and keeps the better committee. */
radial_status try_fewer_inputs(struct rbf_job *job, const struct plan *plan,
                               struct committee *committee);

#endif
