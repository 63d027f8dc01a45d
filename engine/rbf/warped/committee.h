/* A committee of learners, trained side by side until the validation loss of their mean rises. */
#ifndef RBF_WARPED_COMMITTEE_H
#define RBF_WARPED_COMMITTEE_H

#include "rbf/select/score.h"

struct warped_plan {
    size_t units;    /* of a learner; with none, it is linear in the inputs */
    size_t averaged; /* how many of the learners make up the network */
    /* The job's rows x outputs, which are added to the outputs; may be NULL. Then the folds' sample
     * must hold all the rows. */
    const double *offsets;
    bool pauses; /* early on, if the rows outnumber the sample */
};

/* In scratch memory, like all the results below. */
struct warped;

/* The usual size for the job, within a budget of units. */
struct warped_plan plan_warped(const struct rbf_job *job, size_t members, size_t budget);

/* Trains on all the rows but those that a member is validated on. */
radial_status warped_search(struct rbf_job *job, const struct folds *folds, struct warped_plan plan,
                            struct warped **out);
/* Goes on through the rows after a pause. Only for a job with more rows than its sample. */
radial_status warped_resume(struct warped *warped);
/* Goes on a little with the validation rows too, which leaves the score as it was. */
radial_status warped_refit(struct warped *warped);

struct score warped_score(const struct warped *warped);
radial_status warped_network(const struct warped *warped, struct network *out);

#endif
