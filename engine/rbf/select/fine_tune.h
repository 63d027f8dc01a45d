/*
 * Averaging cancels the noise that members have fitted. Where there is next to none, or the rows
 * are so many that a small network cannot fit it, what limits them is their short training instead,
 * and one network trained to the end does better.
 */
#ifndef RBF_SELECT_FINE_TUNE_H
#define RBF_SELECT_FINE_TUNE_H

#include "rbf/select/search.h"

/* Where that is affordable and proves better, leaves a committee of a few of them. */
radial_status fine_tune(struct rbf_job *job, const struct plan *plan, struct committee *committee);

/* Gives the committee's network, once its members have seen the validation rows too. */
radial_status committee_refit(struct rbf_job *job, const struct plan *plan,
                              struct committee *committee, struct network *out);

#endif
