/*
 * The two halves of an EM pass over text columns. A cell is a slot: the number of a row of a table
 * that has a column for each component. Components take the vector lanes.
 */
#ifndef KERNELS_CATEGORICAL_H
#define KERNELS_CATEGORICAL_H

#include "core/isa.h"
#include "kernels/tile.h"

#include <stdint.h>

/* The length of a table's rows. */
static inline size_t slot_width(size_t k) {
    return (k + MAX_LANES - 1) / MAX_LANES * MAX_LANES;
}

/* `slots` holds `columns` cells for each of `rows`, a multiple of TILE_PADDING. */
struct categorical_kernels {
    /* Adds to each q_j the table's entries for the row's slots. */
    void (*add_entries)(size_t k, const double *table, size_t columns, size_t rows,
                        const uint32_t *slots, double *q);
    /* Adds each r_j to the table's entries for the row's slots. */
    void (*count)(size_t k, const double *r, size_t columns, size_t rows, const uint32_t *slots,
                  double *table);
};
DECLARE_KERNELS(categorical)

#endif
