/* The sums over a tile from which the M-step estimates a component, given its responsibilities r.
 */
#ifndef KERNELS_MOMENTS_H
#define KERNELS_MOMENTS_H

#include "core/isa.h"
#include "kernels/tile.h"

struct moments_kernels {
    /* With z = x - mean, these add r z to `first`, and to `second` either r z^2 or at least the
     * lower triangle of r z z'. */
    void (*diagonal)(size_t d, const double *mean, size_t rows, const double *x, const double *r,
                     double *first, double *second);
    /* For d <= FEW_INPUTS; the rows of `second` are MAX_LANES apart. */
    void (*few)(size_t d, const double *mean, size_t rows, const double *x, const double *r,
                double *first, double *second);
    /* Here x is row-major, and it, `mean`, `first` and `second` are padded to `width` inputs, a
     * multiple of MAX_LANES. Rows with r below `negligible` are skipped; returns the sum of the
     * other r. `work` holds MOMENT_BATCH rows, batch_stride apart. */
    double (*full)(size_t width, const double *mean, size_t rows, const double *x, const double *r,
                   double negligible, double *first, double *second, double *work);
    /* About the origin, for k columns of r at once. For each input a in turn, the terms are x_a x_b
     * for b <= a, or for b = a alone if `diagonal`, and then x_a. Adds r_j times each term at its
     * raw_place. With `single`, x and r are narrow. `work` holds RAW_WORK columns. */
    void (*raw)(bool single, size_t k, size_t d, bool diagonal, size_t rows, const double *x,
                const double *r, double *sums, double *work);
};
DECLARE_KERNELS(moments)

enum { FEW_INPUTS = 5, MOMENT_BATCH = 48, RAW_GROUP = 4, RAW_WORK = 5 };

/* An odd number of cache lines, or the rows would fall in the same few sets. */
static inline size_t batch_stride(size_t width) {
    return width | MAX_LANES;
}

/* The number of terms, and room for the kernel's last block to run over. */
static inline size_t raw_stride(size_t d, bool diagonal) {
    return (diagonal ? 2 * d : d * (d + 3) / 2) + RAW_WORK - 1;
}

/* The components come in groups, whose sums of one term lie together. */
static inline size_t raw_place(size_t stride, size_t j, size_t term) {
    return (j / RAW_GROUP * stride + term) * RAW_GROUP + j % RAW_GROUP;
}

#endif
