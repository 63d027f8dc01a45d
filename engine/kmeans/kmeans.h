/* Whole runs of k-means, on views without missing cells. */
#ifndef KMEANS_KMEANS_H
#define KMEANS_KMEANS_H

#include "kmeans/lloyd.h"
#include "kmeans/seeding.h"

/* Seeds, then steps until little changes or `iterations` times. For a sample, like seed_centres. */
radial_status kmeans(radial_context *ctx, const struct view *view, size_t iterations,
                     struct random *random, struct centres *centres);

/* Whether their last step was small beside the spread of their own rows. */
bool centres_settled(const struct view *view, const struct centres *centres, double tolerance);

#endif
