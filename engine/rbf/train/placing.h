/* Where the units of a draft start. */
#ifndef RBF_TRAIN_PLACING_H
#define RBF_TRAIN_PLACING_H

#include "core/random.h"
#include "rbf/train/draft.h"

/* Replaces a solved draft by a copy with `units` in all, from gathered rows in random order. */
typedef radial_status placing(const struct rbf_job *job, const struct view *view, size_t units,
                              struct random *random, struct draft *draft);

/* Adds narrower units on rows drawn by their squared error. */
placing place_on_errors;
/* Places all units afresh by k-means, in the shared scales. */
placing place_on_clusters;

/* The units of the option `init` or `centers`. */
radial_status place_as_given(const struct rbf_job *job, struct draft *out);

#endif
