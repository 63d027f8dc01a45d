/* The search for the size: a committee of drafts grows in stages, judged on rows it never saw. */
#ifndef RBF_SELECT_SEARCH_H
#define RBF_SELECT_SEARCH_H

#include "rbf/select/folds.h"
#include "rbf/train/descent.h"
#include "rbf/train/placing.h"

struct plan {
    size_t members;
    size_t steps;          /* of Adam, in each stage */
    size_t top;            /* the most units of one member */
    bool exact;            /* no fewer will do */
    size_t budget;         /* the most units of the members that are averaged */
    const double *leaning; /* added to the first log scale of each input; may be NULL */
    placing *place;        /* NULL: the units are given, and each stage only trains them further */
    struct freedom freedom;
    bool reports; /* each stage is an iteration of the fit */
};

struct committee {
    const struct folds *folds;
    size_t averaged; /* how many of the drafts make up the network */
    struct draft drafts[MOST_MEMBERS];
    struct verdict verdict;
    /* Their average has this share of each output, and the tail alone has the rest. NULL: all. */
    double *shares;
    struct draft tail;
};

radial_status search_committee(struct rbf_job *job, const struct plan *plan,
                               struct committee *best);

/* Lists the committee among the report's candidates, and returns its score. */
double committee_report(struct rbf_job *job, const struct committee *committee);

#endif
