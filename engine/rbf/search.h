/* The search for the size: a committee of drafts grows in stages, judged on rows it never saw. */
#ifndef RBF_SEARCH_H
#define RBF_SEARCH_H

#include "rbf/descent.h"
#include "rbf/folds.h"
#include "rbf/placing.h"

struct plan {
    size_t members;
    size_t top;     /* the most units of one member */
    bool exact;     /* no fewer will do */
    size_t budget;  /* the most units of the members that are averaged */
    placing *place; /* NULL: the units are given, and each stage only trains them further */
    struct freedom freedom;
    bool reports; /* each stage is an iteration of the fit */
};

struct committee {
    size_t averaged; /* how many of the drafts make up the network */
    struct draft drafts[MOST_MEMBERS];
    struct verdict verdict;
};

/* Sets the job's `trial` too. */
radial_status search_committee(struct rbf_job *job, const struct plan *plan,
                               struct committee *best);

#endif
