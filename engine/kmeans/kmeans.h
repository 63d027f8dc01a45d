/* Whole runs of k-means, on views without missing cells. */
#ifndef KMEANS_KMEANS_H
#define KMEANS_KMEANS_H

#include "kmeans/lloyd.h"
#include "kmeans/seeding.h"
#include "mixture/components.h"

/* Seeds, then steps until little changes or `iterations` times. For a sample, like seed_centres. */
radial_status kmeans(radial_context *ctx, const struct view *view, size_t iterations,
                     struct random *random, struct centres *centres);

/* Equal weights and one spherical covariance, in scratch memory, so that assigning a row finds
 * the nearest of `means`. `error` is the weighted sum of squared distances. */
radial_status components_of_centres(radial_context *ctx, const struct view *view, size_t k,
                                    const double *means, double error, struct components *out);

#endif
