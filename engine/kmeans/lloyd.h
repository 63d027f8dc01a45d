/* A step of Lloyd's k-means, on views without missing cells. */
#ifndef KMEANS_LLOYD_H
#define KMEANS_LLOYD_H

#include "data/view.h"
#include "kernels/nearest.h"

struct centres {
    size_t k;
    double *means;   /* k x inputs */
    double *weights; /* of the rows nearest to each */
    double error;    /* the weighted sum of squared distances to the means of those rows */
    double moved;    /* the sum of the squares of the last step */
    /* On the clock; 0: never. Past it, long work is cut short, and `late` is set. */
    double deadline;
    bool late;
};

/* In scratch memory; `means`, if not NULL, are copied. */
radial_status centres_new(radial_context *ctx, size_t k, size_t d, const double *means,
                          struct centres *out);

/* Lays k x d centres out, in scratch memory, for the kernel that finds each row's nearest. */
radial_status screen_prepare(radial_context *ctx, size_t k, size_t d, const double *centres,
                             struct screen *out);

/* What steps on one view remember of its rows, so that they can pass over those whose centre cannot
 * have changed (Hamerly 2010). In scratch memory; NULL where it would be too large. */
struct row_bounds;
struct row_bounds *row_bounds_new(radial_context *ctx, const struct view *view, size_t k);

/* Moves each centre to the mean of its rows. One that has none stays put, and only such a one may
 * be moved between steps that share their bounds. `bounds` may be NULL. A step that is late
 * moves nothing, and leaves the bounds useless. */
radial_status lloyd_step(radial_context *ctx, const struct view *view, struct row_bounds *bounds,
                         struct centres *centres);

#endif
