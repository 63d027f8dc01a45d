/* The distinct values of a column that holds labels. */
#ifndef DATA_LABELS_H
#define DATA_LABELS_H

#include "data/column.h"

struct labels {
    double *values; /* ascending numbers, or codes of texts */
    size_t count;
};

/* In scratch memory. Gives none if there are more than `most`, or if `whole` and one is not. */
radial_status labels_find(radial_context *ctx, const struct column *column, size_t rows,
                          size_t most, bool whole, struct labels *out);

/* The rows that each code of a text column has, in scratch memory. NULL on failure. */
size_t *level_counts_new(radial_context *ctx, const struct column *column, size_t rows);

/* For qsort and bsearch, on doubles or on structs that start with one. */
int compare_numbers(const void *a, const void *b);
void sort_numbers(double *values, size_t count);

/* The place of the first label that is not below `value`. */
static inline size_t label_index(struct labels labels, double value) {
    size_t first = 0;
    for (size_t count = labels.count; count > 1; count -= count / 2)
        first += labels.values[first + count / 2 - 1] < value ? count / 2 : 0;
    return first + (labels.count > 0 && labels.values[first] < value);
}

#endif
