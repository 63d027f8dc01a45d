/* Where the units of a draft start. */
#ifndef RBF_TRAIN_CENTERS_H
#define RBF_TRAIN_CENTERS_H

#include "core/random.h"
#include "rbf/train/draft.h"

/* Replaces a solved draft by a copy with `units` in all, from gathered rows in random order. */
typedef radial_status center_rule(struct rbf_job *job, const struct view *view, size_t units,
                                  struct random *random, struct draft *draft);

/* Adds narrower units on rows drawn by their squared error. */
center_rule centers_on_errors;
/* Places all units afresh by k-means, in the shared scales. */
center_rule centers_on_clusters;

/* The units of the option `init` or `centers`. */
radial_status centers_as_given(struct rbf_job *job, struct draft *out);

#endif
