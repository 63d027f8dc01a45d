/*
 * Kernels work on tiles: a few hundred rows stored one column after another, so that rows fill the
 * vector lanes. Every array of per-row values has this layout, with its columns TILE_STRIDE apart.
 */
#ifndef KERNELS_TILE_H
#define KERNELS_TILE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    TILE_ROWS = 256,
    TILE_STRIDE = 264,   /* not a power of two, or all columns would fall in the same cache sets */
    TILE_PADDING = 32,   /* kernels take row counts that are multiples of this */
    NARROW_PADDING = 64, /* a column of floats is padded with zeros to a multiple of this */
    MAX_LANES = 8
};

struct tile {
    size_t first, rows; /* its place in the view */
    size_t padded;      /* rows, rounded up; the extra ones are 0 and weigh 0 */
    const double *x;    /* inputs */
    const double *y;    /* targets */
    const double *w;    /* row weights */
    bool has_missing;   /* some cell is NaN */
};

#endif
