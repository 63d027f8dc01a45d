/* Squared distances from the rows of a tile to many centres: q_j = |x * scales_j - offsets_j|^2. */
#ifndef DATA_METRIC_H
#define DATA_METRIC_H

#include "core/context.h"
#include "kernels/products.h"

struct metric {
    size_t d;
    const double *scales, *offsets; /* count x d */
    struct expansion expansion; /* its `linear` is NULL where the square is not multiplied out */
};

/* Borrows both arrays. */
radial_status metric_prepare(radial_context *ctx, struct pool *pool, size_t count, size_t d,
                             const double *scales, const double *offsets, struct metric *out);
/* Fills a column of q for each of `count` centres from `first` on. */
void metric_distances(const struct metric *metric, enum isa isa, size_t first, size_t count,
                      size_t rows, const double *x, double *q);

#endif
