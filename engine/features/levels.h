/* The levels of a text: collecting them from a column, and finding one again. */
#ifndef FEATURES_LEVELS_H
#define FEATURES_LEVELS_H

#include "data/labels.h"
#include "radial/fields.h"

enum {
    UNSEEN = -1,
    MOST_IN_BYTE_ORDER = 1024 /* levels; more are sorted without regard to case */
};

#define SPELLINGS_NOTE "texts that differ just in case or spaces were taken as one"

/* Gives the field the column's levels, less the rarest beyond MAX_FIELD_LEVELS. They last as
 * scratch memory and the column do. If it `merges`, texts that differ just in case or in the spaces
 * at their ends become one level, which level_find gives for all, and which gets their `counts`. */
radial_status levels_collect(radial_context *ctx, const struct column *column, size_t *counts,
                             bool merges, radial_field *field);

/* For each code of the column, that of the text with which it would merge, or else its own. In
 * scratch memory; NULL on failure. */
const size_t *usual_spellings(radial_context *ctx, const struct column *column, size_t rows);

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
