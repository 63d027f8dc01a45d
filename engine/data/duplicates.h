/* Rows that equal each other, as packed. */
#ifndef DATA_DUPLICATES_H
#define DATA_DUPLICATES_H

#include "core/fit.h"
#include "data/view.h"

/* Counts the distinct inputs among the rows of positive weight, stopping at `enough`. */
radial_status view_count_distinct(radial_context *ctx, const struct view *view, size_t enough,
                                  size_t *count);
/* Like view_sample, but takes more rows if that is what it needs to hold `distinct` different ones.
 */
radial_status view_sample_distinct(radial_context *ctx, const struct view *view, size_t rows,
                                   size_t distinct, uint64_t seed, struct view *out);

/* A record that stands in a table twice is no second observation, and would mislead any choice of
 * size. Where the columns take too many values for rows to agree by chance, this replaces
 * duplicates by one row of their joint weight, with a note. */
radial_status merge_duplicates(struct fit *fit, struct view *view);

#endif
