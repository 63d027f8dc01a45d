/* The search for smooth units: a committee of drafts grows while its validation loss falls. */
#ifndef RBF_SELECT_SEARCH_H
#define RBF_SELECT_SEARCH_H

#include "rbf/select/score.h"
#include "rbf/train/centers.h"
#include "rbf/train/descent.h"

struct plan {
    size_t steps;       /* of Adam, in each stage */
    size_t top;         /* the most units of one member */
    bool exact;         /* no fewer will do */
    size_t budget;      /* the most units of the members that are averaged */
    center_rule *place; /* NULL: the units are given, and each stage only trains them further */
    struct freedom freedom;
    bool reports;     /* each stage is an iteration of the fit */
    bool is_unlisted; /* its stages are no candidates of the report */
    double rival;     /* the validation loss of another network, or 0 */
};

struct committee {
    const struct folds *folds;
    size_t averaged; /* how many of the drafts make up the network */
    struct draft drafts[MOST_MEMBERS];
    struct score score;
    bool has_detail;   /* the errors of fewer units showed fine structure */
    bool is_refitted;  /* on all the rows */
    bool is_converged; /* one draft was trained to the end, on rows that are many for it */
};

static inline size_t committee_units(const struct committee *committee) {
    return committee->averaged * committee->drafts[0].net.units;
}

static inline bool is_near_rival(const struct plan *plan, const struct committee *committee) {
    return committee->score.value < NEAR_RIVAL * plan->rival;
}

/* The plan that the job's options ask for. Settles the job's tail. */
radial_status plan_new(struct rbf_job *job, struct plan *plan);
/* The share of the loss that more units must save. */
double least_gain(const struct rbf_job *job);
/* The most units that a member may grow to, unless the options say otherwise. */
size_t usual_top(size_t rows);

/* The first stage, which has no units, or else the given ones as they are. */
radial_status committee_begin(struct rbf_job *job, const struct plan *plan,
                              const struct folds *folds, struct committee *out);
/* Replaces the first stage by the best. */
radial_status committee_grow(struct rbf_job *job, const struct plan *plan,
                             struct committee *committee);
/* Scores the committee on `rows`, which stand for its validation rows. */
radial_status committee_score(const struct rbf_job *job, const struct committee *committee,
                              const struct view *rows, struct score *out);
/* Solves the members' weights anew, on up to `most_rows` of all the rows, and gives their mean. */
radial_status committee_network(struct rbf_job *job, struct committee *committee, size_t most_rows,
                                struct network *out);

#endif
