/* The E-step: the rows' distances from each component, and its responsibility for them. */
#ifndef KERNELS_GAUSSIAN_H
#define KERNELS_GAUSSIAN_H

#include "core/isa.h"
#include "kernels/tile.h"

struct gaussian_kernels {
    /* out = |F x - offset|^2, where F is lower triangular, d x d. */
    void (*mahalanobis)(size_t d, const double *factor, const double *offset, size_t rows,
                        const double *x, double *out);
    /* Makes `count` columns narrow: floats, in the first half of each. Tiny cells become 0. False
     * if one is huge or missing. `out` may be `x`. */
    bool (*narrow)(size_t count, size_t rows, const double *x, double *out);
    /* Takes narrow columns, and works in single precision. */
    void (*narrow_mahalanobis)(size_t d, const float *factor, const float *offset, size_t rows,
                               const double *x, double *out);
    /* With l_j = peaks[j] - q_j / 2, replaces each q_j by w softmax(l)_j. Also gives each row's
     * ln sum exp(l) and the entropy of its softmax. A NULL `w` means 1. */
    void (*softmax)(size_t k, const double *peaks, size_t rows, const double *w, double *q,
                    double *log_density, double *entropy);
    /* The first j at which offsets[j] + slope q_j is greatest, and that value. */
    void (*best)(size_t k, const double *offsets, double slope, size_t rows, const double *q,
                 double *index, double *value);

    double (*total)(size_t rows, const double *r);
};
DECLARE_KERNELS(gaussian)

#endif
