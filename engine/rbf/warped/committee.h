/* A committee of learners, trained side by side until the validation loss of their mean rises. */
#ifndef RBF_WARPED_COMMITTEE_H
#define RBF_WARPED_COMMITTEE_H

#include "rbf/select/score.h"

struct warped_plan {
    size_t units;    /* of a learner; with none, it is linear in the inputs */
    size_t averaged; /* how many of the learners make up the network */
    bool is_pilot;   /* it trains briefly, and on the folds' sample alone */
    /* The job's rows x outputs, which are added to the outputs; may be NULL. Then the folds' sample
     * must hold all the rows. */
    const double *offsets;
};

/* Leaves both results in scratch memory. */
radial_status train_warped(struct rbf_job *job, const struct folds *folds, struct warped_plan plan,
                           struct network *net, struct score *score);

#endif
