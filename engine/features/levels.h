/* The levels of a text: collecting them from a column, and finding one again. */
#ifndef FEATURES_LEVELS_H
#define FEATURES_LEVELS_H

#include "data/column.h"
#include "radial/fields.h"

enum { UNSEEN = -1 };

/* The rows that each code of a text column has, in scratch memory. NULL on failure. */
size_t *level_counts_new(radial_context *ctx, const struct column *column, size_t rows);
/* Gives the field the column's levels in byte order, less the rarest if there are more than `most`.
 * They last as scratch memory and the column do. */
radial_status levels_collect(radial_context *ctx, const struct column *column, const size_t *counts,
                             size_t most, radial_field *field);

/* Drops each level that is a rare spelling of another, which level_find then gives in its place. */
radial_status levels_drop_slips(radial_context *ctx, const struct column *column,
                                const size_t *counts, radial_field *field);

/* The places of the field's levels, sorted without regard to case. NULL on failure. */
uint32_t *level_order_new(radial_context *ctx, struct pool *pool, const radial_field *field);
/* The place of the level that is spelt so; else of the only one that differs just in case or in the
 * spaces at its ends; else UNSEEN. */
double level_find(const radial_field *field, const char *text);
/* Replaces numbers by the places of their levels: a file that happens to hold only the levels "1"
 * and "2" is read as numbers. */
radial_status levels_of_numbers(radial_context *ctx, const radial_field *field, size_t count,
                                double *cells);

#endif
