/* Greedy k-means++: each new centre is the best of a few rows drawn by their squared distance. */
#ifndef KMEANS_SEEDING_H
#define KMEANS_SEEDING_H

#include "core/random.h"
#include "kmeans/lloyd.h"

/* A gathered sample of the inputs that is enough to place k centres. */
radial_status seeding_sample(radial_context *ctx, const struct view *view, size_t k, uint64_t seed,
                             struct view *out);

/* Places centres `placed` to k - 1, of a k x inputs array, on rows of the view. It must have no
 * missing cells, and is copied whole: give it a sample. */
radial_status seed_centres(radial_context *ctx, const struct view *view, size_t placed, size_t k,
                           struct random *random, double *centres);
/* The same for centres with a deadline, past which the rest are drawn with no trials. Sets their
 * error, as it was then. */
radial_status seed_in_time(radial_context *ctx, const struct view *view, size_t placed,
                           struct random *random, struct centres *centres);

#endif
