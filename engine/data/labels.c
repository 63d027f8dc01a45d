#include "data/labels.h"

#include "core/hash_table.h"
#include "core/random.h"
#include "kernels/tile.h"

#include <math.h>
#include <stdlib.h>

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
    struct hash_tally tally;
    *out = (struct labels){pool_raw(ctx, &ctx->scratch, min_size(most + 1, rows), sizeof(double))};
    TRY(hash_tally_new(ctx, min_size(most + 1, rows), &tally));
    for (size_t t = 0; t < rows && !ctx->cancelled; t++) {
        double cell = column_number(column, t);
        if (!isnan(cell))
            out->values[hash_tally_add(&tally, hash_number(0, cell))] = cell;
        if (tally.distinct > most || (whole && cell > floor(cell)))
            return RADIAL_OK;
    }
    sort_numbers(out->values, out->count = tally.distinct);
    return check_cancelled(ctx);
}
