/*
 * Averaging cancels the noise that members have fitted. Where there is next to none, what limits
 * them may be their short training instead, and one network trained to the end does better.
 */
#ifndef RBF_SELECT_FINE_TUNE_H
#define RBF_SELECT_FINE_TUNE_H

#include "rbf/select/search.h"

/* Where that is affordable and proves better, leaves a committee of one to three of them. */
radial_status fine_tune(struct rbf_job *job, const struct plan *plan, struct committee *committee);

#endif
