/* Matrix products on tiles. At these sizes BLAS would spend its time repacking them. */
#ifndef KERNELS_PRODUCTS_H
#define KERNELS_PRODUCTS_H

#include "core/isa.h"
#include "kernels/tile.h"

/* A squared distance multiplied out: factors_j |x * scales|^2 + linear_j . x + constants_j. */
struct expansion {
    const double *scales, *factors, *linear, *constants;
};

struct products_kernels {
    /* out_i = the sum over j < n of c[i * stride + j] x_j, for i < m; added to `out` if `add`. */
    void (*combine)(size_t m, size_t n, const double *c, size_t stride, size_t rows,
                    const double *x, bool add, double *out);
    /* c[i * stride + j] += the sum over rows of a_i b_j, for i < m and j < n. With `lower`, only
     * the entries with j <= i are sure to be updated. */
    void (*gram)(size_t m, size_t n, size_t rows, const double *a, const double *b, bool lower,
                 double *c, size_t stride);
    /* out_j = |x * scales_j - offsets_j|^2 for j < count, where both are count x d. */
    void (*distances)(size_t count, size_t d, const double *scales, const double *offsets,
                      size_t rows, const double *x, double *out);
    /* The same for one centre, in single precision, for narrow columns: see gaussian.h. */
    void (*narrow_distances)(size_t d, const float *scales, const float *offsets, size_t rows,
                             const double *x, double *out);
    void (*expanded_distances)(size_t first, size_t count, size_t d, const struct expansion *terms,
                               size_t rows, const double *x, double *out);
    /* out += the sum over j < count of weights_j 2^q_j. */
    void (*add_gaussians)(size_t count, size_t d, const struct expansion *terms,
                          const double *weights, size_t rows, const double *x, double *out);
    /* out_j = w x_j for j < count. `out` may be `x`. */
    void (*weigh)(size_t count, size_t rows, const double *w, const double *x, double *out);
};
DECLARE_KERNELS(products)

#endif
