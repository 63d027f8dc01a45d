/* A mixture of numbers and text, and dividing its clusters where the text shows latent classes. */
#ifndef MIXTURE_TEXT_DIVIDE_H
#define MIXTURE_TEXT_DIVIDE_H

#include "mixture/text/search.h"

/* Classes that start at the given Gaussians, which stay there unless `moving`, and at text that
 * says nothing. The components of a cluster share a table. */
radial_status classes_anchor(radial_context *ctx, const struct mixed_rows *rows,
                             const struct components *anchors, const double *floors, bool moving,
                             struct classes *out);

/* Searches the rows of each cluster, and crosses its Gaussians with the classes that it has. These
 * become clusters if the goal is for clusters, whose `least` and `most` then count them all. Sets
 * *supported if the text bore out any division. */
radial_status classes_divide(struct mixture_job *job, struct class_goal goal, struct classes *c,
                             bool *supported);

size_t classes_cluster_count(const struct classes *c);

#endif
