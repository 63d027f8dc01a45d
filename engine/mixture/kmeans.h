/* Lloyd's k-means, on views without missing cells. */
#ifndef MIXTURE_KMEANS_H
#define MIXTURE_KMEANS_H

#include "mixture/components.h"
#include "mixture/seeding.h"

struct centres {
    size_t k;
    double *means;   /* k x inputs */
    double *weights; /* of the rows nearest to each */
    double error;    /* the weighted sum of squared distances to the means of those rows */
    double moved;    /* the sum of the squares of the last step */
};

/* In scratch memory; `means`, if not NULL, are copied. */
radial_status centres_new(radial_context *ctx, size_t k, size_t d, const double *means,
                          struct centres *out);

/* One sweep: moves each centre to the mean of its rows. One that has none stays put. */
radial_status kmeans_step(radial_context *ctx, const struct view *view, struct centres *centres);
/* Seeds, then steps until little changes or `iterations` times. For a sample, like seed_centres. */
radial_status kmeans(radial_context *ctx, const struct view *view, size_t iterations,
                     struct random *random, struct centres *centres);

/* Equal weights and one spherical covariance, in scratch memory, so that assigning a row finds
 * the nearest of `means`. `error` is the weighted sum of squared distances. */
radial_status components_of_centres(radial_context *ctx, const struct view *view, size_t k,
                                    const double *means, double error, struct components *out);

#endif
