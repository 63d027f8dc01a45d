/* Rows too few to hold some out: each is left out in turn, and a line is the rule. */
#ifndef RBF_SELECT_FEW_ROWS_H
#define RBF_SELECT_FEW_ROWS_H

#include "rbf/select/search.h"

static inline bool has_few_rows(const struct rbf_job *job) {
    return job->view.rows < (job->classifies ? FEWEST_VALIDATED : FEWEST_FOR_A_QUANTITY);
}

/* The tail alone, or a network of plan.top units. */
radial_status train_on_few_rows(struct rbf_job *job, struct plan plan, struct network *out);

#endif
