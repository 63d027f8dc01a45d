#include "kernels/categorical.h"

#include "kernels/vector.h"

static void add_entries(size_t k, const double *table, size_t columns, size_t rows,
                        const uint32_t *slots, double *q) {
    size_t width = slot_width(k);
    for (size_t t = 0; t < rows; t += LANES, slots += LANES * columns)
        for (size_t j = 0; j < k; j += LANES) {
            vec sums[LANES] = {0};
            for (size_t c = 0; c < columns; c++)
                UNROLLED (i, LANES)
                    sums[i] += load(table + slots[i * columns + c] * width + j);
            vtranspose(sums);
            UNROLLED (i, LANES)
                if (j + i < k) {
                    double *cells = q + (j + i) * TILE_STRIDE + t;
                    store(cells, load(cells) + sums[i]);
                }
        }
}

static void count(size_t k, const double *r, size_t columns, size_t rows, const uint32_t *slots,
                  double *table) {
    size_t width = slot_width(k);
    for (size_t t = 0; t < rows; t += LANES, slots += LANES * columns)
        for (size_t j = 0; j < k; j += LANES) {
            vec by_row[LANES];
            UNROLLED (i, LANES)
                by_row[i] = j + i < k ? load(r + (j + i) * TILE_STRIDE + t) : splat(0);
            vtranspose(by_row);
            UNROLLED (i, LANES)
                for (size_t c = 0; c < columns; c++) {
                    double *cells = table + slots[i * columns + c] * width + j;
                    store(cells, load(cells) + by_row[i]);
                }
        }
}

DEFINE_KERNELS(categorical) = {add_entries, count};
