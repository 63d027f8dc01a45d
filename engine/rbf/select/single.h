/* The methods that train one network by least squares. */
#ifndef RBF_SELECT_SINGLE_H
#define RBF_SELECT_SINGLE_H

#include "rbf/select/search.h"

/* The default method, where the units are given or their number is. */
radial_status train_single(struct rbf_job *job, struct plan plan, struct network *out);

#endif
