#include "data/labels.h"

#include "kernels/tile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int compare_numbers(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void sort_numbers(double *values, size_t count) {
    enum { FEW = 128 }; /* for these, insertion is the faster */
    if (count > FEW)
        qsort(values, count, sizeof *values, compare_numbers);
    for (size_t i = 1; count <= FEW && i < count; i++) {
        double value = values[i];
        size_t place = i;
        for (; place > 0 && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

size_t *level_counts_new(radial_context *ctx, const struct column *column, size_t rows) {
    size_t *counts = SCRATCH(ctx, size_t, column->levels->count);
    for (size_t first = 0; counts && first < rows; first += TILE_ROWS) {
        double codes[TILE_ROWS];
        size_t count = min_size(TILE_ROWS, rows - first);
        column_read(column, first, count, codes);
        for (size_t t = 0; t < count; t++)
            if (!isnan(codes[t]))
                counts[(int32_t)codes[t]]++;
    }
    return counts;
}

radial_status labels_find(radial_context *ctx, const struct column *column, size_t rows,
                          size_t most, bool whole, struct labels *out) {
    struct labels found = {pool_raw(ctx, &ctx->scratch, min_size(most, rows), sizeof(double)), 0};
    *out = found;
    for (size_t first = 0; first < rows; first += TILE_ROWS) {
        TRY(check_cancelled(ctx));
        double cells[TILE_ROWS];
        size_t count = min_size(TILE_ROWS, rows - first);
        column_read(column, first, count, cells);
        for (size_t t = 0; t < count; t++) {
            size_t i = label_index(found, cells[t]);
            if (isnan(cells[t]) || (i < found.count && found.values[i] == cells[t]))
                continue;
            if (found.count == most || (whole && cells[t] != floor(cells[t])))
                return RADIAL_OK;
            memmove(found.values + i + 1, found.values + i, (found.count++ - i) * sizeof(double));
            found.values[i] = cells[t];
        }
    }
    *out = found;
    return ctx->status;
}
