/* Filling and summarising the columns of a tile. */
#ifndef KERNELS_PACK_H
#define KERNELS_PACK_H

#include "core/isa.h"
#include "kernels/tile.h"

/* A column's statistics over the cells that are present. */
struct spread {
    double weight, mean;
    double scatter; /* the sum of w (x - mean)^2 */
    double min, max;
};

struct pack_kernels {
    /* to = (from - shift) scale, for any count. False unless every result is finite. */
    bool (*standardise)(size_t count, const double *from, double shift, double scale, double *to);
    struct spread (*summarise)(size_t rows, const double *x, const double *w);
    /* Copies a tile's columns to row-major order, each row padded with zeros to `width`. */
    void (*to_rows)(size_t columns, size_t rows, const double *x, size_t width, double *to);
    /* Copies `count` rows that lie `stride` apart to a tile's columns. */
    void (*to_columns)(size_t columns, size_t count, const double *from, size_t stride, double *x);
    void (*floats_to_columns)(size_t columns, size_t count, const float *from, size_t stride,
                              double *x);
};
DECLARE_KERNELS(pack)

#endif
