/* Radial basis functions, each written as a function of q = r^2. */
#ifndef KERNELS_BASIS_H
#define KERNELS_BASIS_H

#include "core/isa.h"
#include "kernels/tile.h"

enum basis {
    BASIS_GAUSSIAN,             /* exp(-r^2 / 2) */
    BASIS_MULTIQUADRIC,         /* sqrt(1 + r^2) */
    BASIS_INVERSE_MULTIQUADRIC, /* 1 / sqrt(1 + r^2) */
    BASIS_THIN_PLATE,           /* r^2 ln r */
    BASIS_CUBIC,                /* r^3 */
    BASIS_MATERN,               /* (1 + s + s^2 / 3) exp(-s), s = sqrt(5) r */
    BASIS_COUNT
};

/* A layer laid out for single rows: the unit is the last index, padded to a multiple of
 * TILE_PADDING with units of weight 0. */
struct unit_lanes {
    enum basis basis;
    size_t units, d, outputs;
    const double *centers, *scales; /* d x units; scales = 1 / widths */
    const double *weights;          /* outputs x units */
};

struct basis_kernels {
    /* Replaces each of `count` columns of q by phi(q). `slopes`, if not NULL, receives dphi/dq. */
    void (*activate)(enum basis basis, size_t count, size_t rows, double *q, double *slopes);
    /* Adds the units' outputs for one row. A NaN in x stands for its entry of `fill`. */
    void (*add_row)(const struct unit_lanes *layer, const double *x, const double *fill,
                    double *out);
    /* Replaces `count` columns by their softmax. `log_sum`, if not NULL, receives ln sum exp. */
    void (*softmax)(size_t count, size_t rows, double *values, double *log_sum);
};
DECLARE_KERNELS(basis)

#endif
