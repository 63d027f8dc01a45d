/* What can be told about a column of text only from many of its rows. */
#ifndef IO_CSV_JUDGE_H
#define IO_CSV_JUDGE_H

#include "io/csv/chunk.h"

/* Fails if a column that is used, and whose type was guessed, is numbers but for a few words. */
radial_status refuse_stray_words(radial_context *ctx, const struct chunk *chunk, size_t column);
/* A spreadsheet's line of totals would pass for the last row. */
radial_status refuse_totals(radial_context *ctx, const struct chunk *chunk);
/* Among codes such as US and DE, turns the cells spelt NA from missing into a level. */
radial_status restore_na_level(radial_context *ctx, struct chunk *chunk, size_t column);

radial_status fail_not_number(radial_context *ctx, const struct dialect *dialect, size_t line,
                              size_t column, struct cell cell);

#endif
