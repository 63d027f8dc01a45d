/* Piecewise linear functions of a column, given by their values at `count` >= 2 rising knots. */
#ifndef KERNELS_KNOTS_H
#define KERNELS_KNOTS_H

#include "core/isa.h"
#include "kernels/tile.h"

struct knots_kernels {
    /* The place k + f lies the part f of the way from knot k to the next. It is 0 before the first
     * knot, and count - 1 after the last. */
    void (*locate)(const double *knots, size_t count, size_t rows, const double *x, double *places);
    void (*interpolate)(const double *values, size_t count, size_t rows, const double *places,
                        double *out);
};
DECLARE_KERNELS(knots)

#endif
