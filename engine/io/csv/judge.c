#include "io/csv/judge.h"

enum {
    MOST_ALWAYS_STRAY = 3,   /* kinds of word that are slips however short the column is */
    MOST_FACTOR_LEVELS = 32, /* more distinct numbers than this are measurements, even in quotes */
    LEVELS_BETWEEN_POLLS = 4096
};

radial_status fail_not_number(radial_context *ctx, const struct dialect *dialect, size_t line,
                              size_t column, struct cell cell) {
    double value = 0;
    const char *cause =
        cell_number(cell, dialect->fields[column].point, true, &value) && !isfinite(value)
            ? "is infinite or undefined; list it in option 'missing' if it stands for no value"
        : cell_is_number_in(cell, dialect->fields[column].unit)
            ? "has another decimal mark than the first rows; mend it, or set option 'decimal' or "
              "option 'types'"
        : cell_is_number_in(cell, cell_unit(cell))
            ? "has another unit than the first rows; mend it, or make the column \"text\" in "
              "option 'types'"
            : "is not a number; list it in option 'missing', make the column \"text\" in option "
              "'types', or leave it out with option 'ignore'; option 'skip' passes over titles";
    return fail_cell(ctx, line, column, dialect->names->texts[column], cell, cause);
}

/*
 * Slips and notes such as "tbd" come in few kinds however long the column is, while the codes among
 * ticket numbers grow with it. So w distinct words among n distinct cells are text if w^2 >= n.
 * They are also text if they are most of the cells and at least half of the distinct ones, or
 * if the writer put a column of few levels in quotes, as R does a factor.
 */
radial_status refuse_stray_words(radial_context *ctx, const struct chunk *chunk, size_t column) {
    const struct growing *growing = &chunk->columns[column];
    const struct field *field = &chunk->dialect->fields[column];
    const struct dictionary *levels = growing->levels;
    if (!growing->word || field->declared || !field->used ||
        (field->quoted && growing->any_quoted && levels->count <= MOST_FACTOR_LEVELS))
        return RADIAL_OK;
    bool *numeric = SCRATCH(ctx, bool, levels->count);
    TRY(ctx->status);
    size_t words = 0;
    size_t kinds = 0; /* <5 and <7 are not two kinds of word */
    for (size_t level = 0; level < levels->count; level++) {
        struct cell cell = cell_of(levels->texts[level]);
        numeric[level] = cell_is_number(cell) || cell_is_amount(cell);
        words += !numeric[level];
        kinds += !numeric[level] && !cell_is_qualified(cell);
        if (kinds > MOST_ALWAYS_STRAY && kinds * kinds >= levels->count)
            return RADIAL_OK;
        if (level % LEVELS_BETWEEN_POLLS == 0)
            TRY(check_cancelled(ctx));
    }
    ptrdiff_t lead = 0; /* of the numbers over the words */
    const int32_t *codes = (const int32_t *)growing->column.cells;
    for (size_t t = 0; words < levels->count && t < chunk->rows; t++)
        lead += codes[t] < 0 ? 0 : numeric[codes[t]] ? 1 : -1;
    if (words == levels->count || (lead < 0 && 2 * words >= levels->count))
        return RADIAL_OK;
    return fail_not_number(ctx, chunk->dialect, growing->word_line, column, cell_of(growing->word));
}

radial_status refuse_totals(radial_context *ctx, const struct chunk *chunk) {
    const struct column *first = &chunk->columns[0].column;
    const char *label = column_text(first, chunk->rows - 1);
    bool any_used = false;
    for (size_t i = 1; i < chunk->count; i++)
        any_used |= chunk->dialect->fields[i].used;
    if (!any_used || chunk->dialect->fields[0].declared || chunk->dialect->row_names ||
        !cell_is_total(cell_of(label)))
        return RADIAL_OK;
    for (size_t t = 0; t + 1 < chunk->rows; t++)
        if (column_text(first, t) == label)
            return RADIAL_OK;
    return fail_cell(ctx, column_line(first, chunk->rows - 1), 0, first->name, cell_of(label),
                     "seems to sum up the rows; delete the line, or keep it by making the column "
                     "\"text\" in option 'types'");
}

/* R quotes its text and leaves only a missing cell bare. The first chunk with levels decides. */
radial_status restore_na_level(radial_context *ctx, struct chunk *chunk, size_t column) {
    struct growing *growing = &chunk->columns[column];
    struct field *field = &chunk->dialect->fields[column];
    if (field->na == NA_UNDECIDED && growing->levels->count > 0)
        field->na = (!growing->any_quoted || chunk->dialect->quotes_all) &&
                            levels_are_codes(growing->levels)
                        ? NA_IS_LEVEL
                        : NA_IS_MISSING;
    int32_t *codes = (int32_t *)growing->column.cells;
    for (size_t t = 0; field->na == NA_IS_LEVEL && t < chunk->rows; t++)
        if (codes[t] < 0 &&
            origin_spelling(&growing->column, t, NAN).bits == marker_spelling(NA_MARKER).bits)
            codes[t] = dictionary_add(ctx, growing->levels, "NA", strlen("NA"));
    return ctx->status;
}
