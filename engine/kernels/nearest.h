/* The two halves of a k-means pass. */
#ifndef KERNELS_NEAREST_H
#define KERNELS_NEAREST_H

#include "core/isa.h"
#include "kernels/tile.h"

struct nearest_kernels {
    /* The first j < k at which x . centres_j - halves[j] is greatest; halves = |centres|^2 / 2.
     * The rows of `centres` are `width` apart. */
    void (*label)(size_t k, size_t d, size_t width, const double *centres, const double *halves,
                  size_t rows, const double *x, double *labels);
    /* For `count` row-major rows of `width`, a multiple of MAX_LANES, and z = x - its centre: adds
     * w to the centre's weight and w z to its shift. Returns the sum of w |z|^2. */
    double (*gather)(size_t width, const double *centres, size_t count, const double *x,
                     const double *w, const double *labels, double *weights, double *shifts);
    /* For seeding: lowers each q to at most `nearest`, and returns the sum of w q. */
    double (*lower)(size_t rows, const double *w, const double *nearest, double *q);
};
DECLARE_KERNELS(nearest)

#endif
