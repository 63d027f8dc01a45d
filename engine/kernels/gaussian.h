/* The two halves of an EM pass: each component's responsibility for the rows, and its moments. */
#ifndef KERNELS_GAUSSIAN_H
#define KERNELS_GAUSSIAN_H

#include "core/isa.h"
#include "kernels/tile.h"

struct gaussian_kernels {
    /* out = |F x - offset|^2, where F is lower triangular, d x d. */
    void (*mahalanobis)(size_t d, const double *factor, const double *offset, size_t rows,
                        const double *x, double *out);
    /* With l_j = peaks[j] - q_j / 2, replaces each q_j by w softmax(l)_j. Also gives each row's
     * ln sum exp(l) and the entropy of its softmax. A NULL `w` means 1. */
    void (*softmax)(size_t k, const double *peaks, size_t rows, const double *w, double *q,
                    double *log_density, double *entropy);
    /* The first j at which offsets[j] + slope q_j is greatest, and that value. */
    void (*best)(size_t k, const double *offsets, double slope, size_t rows, const double *q,
                 double *index, double *value);

    double (*total)(size_t rows, const double *r);
    /* With z = x - mean, these add r to *count, r z to `first`, and to `second` either r z^2 or
     * at least the lower triangle of r z z'. */
    void (*diagonal_moments)(size_t d, const double *mean, size_t rows, const double *x,
                             const double *r, double *count, double *first, double *second);
    /* For d <= FEW_INPUTS; the rows of `second` are MAX_LANES apart. */
    void (*few_moments)(size_t d, const double *mean, size_t rows, const double *x, const double *r,
                        double *count, double *first, double *second);
    /* Here x is row-major, and it, `mean`, `first` and `second` are padded to `width` inputs, a
     * multiple of MAX_LANES. Rows with r below `negligible` are skipped. `work` holds
     * MOMENT_BATCH rows, batch_stride apart. */
    void (*full_moments)(size_t width, const double *mean, size_t rows, const double *x,
                         const double *r, double negligible, double *count, double *first,
                         double *second, double *work);
};
DECLARE_KERNELS(gaussian)

enum { FEW_INPUTS = 5, MOMENT_BATCH = 48 };

/* An odd number of cache lines, or the rows would fall in the same few sets. */
static inline size_t batch_stride(size_t width) {
    return width | MAX_LANES;
}

#endif
