/* Rows of numbers and levels, as the fit of a table with text reads them. */
#ifndef MIXTURE_TEXT_ROWS_H
#define MIXTURE_TEXT_ROWS_H

#include "data/view.h"
#include "mixture/categories.h"
#include "mixture/text/constants.h"

struct mixed_rows {
    struct view view; /* the numbers, of which there may be none, and the weights */
    size_t texts;
    const size_t *first_slots; /* as in struct categories */
    uint32_t *slots;           /* `texts` for each row, padded for the kernels */
};

static inline size_t slot_count(const struct mixed_rows *rows) {
    return rows->first_slots[rows->texts];
}

/* The levels that a mixture keeps of a text column, commonest first, and its `other`. The shares
 * are the column's own, as of one cluster. In scratch memory. */
radial_status category_of_column(radial_context *ctx, const struct column *column,
                                 const struct view *weights, radial_category *out);

/* Copies of the listed rows, and of at most `count` spread evenly over all, in scratch memory. */
radial_status mixed_rows_gather(radial_context *ctx, const struct mixed_rows *rows,
                                const size_t *list, size_t count, struct mixed_rows *out);
radial_status mixed_rows_sample(radial_context *ctx, const struct mixed_rows *rows, size_t count,
                                uint64_t seed, struct mixed_rows *out);

/* Replaces the numbers of gathered rows by their normal scores. Ties are broken, and missing cells
 * ranked, at random, so that skew, caps and repeated values leave no trace. */
radial_status mixed_rows_rank(radial_context *ctx, struct mixed_rows *rows, uint64_t seed);

#endif
