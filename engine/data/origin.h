/* Where the cells of a column stood in a text file, and how they were spelt there. */
#ifndef DATA_ORIGIN_H
#define DATA_ORIGIN_H

#include "data/column.h"
#include "data/spelling.h"

#include <math.h>
#include <string.h>

/* The line of each row, as runs of rows on consecutive lines. */
struct line_index {
    struct object object;
    struct line_run {
        size_t row, line; /* of its first */
    } * runs;
    size_t count, capacity;
};

/* Lives in the pool of the column's storage. */
struct origin {
    const char *cells; /* the first that was read, from which a view's cell finds its place */
    size_t capacity;
    const struct line_index *lines; /* may be NULL */
    struct usual_spelling usual;
    char point;
    bool keeps_comma; /* a decimal comma stood in CSV already, so 1,8 may be a list and is kept */
    union spelling *spellings; /* NULL while every cell is USUAL; of text, only the missing count */
    struct dictionary *texts;  /* of the verbatim cells */
};

/* Rows must be added in order. */
radial_status line_index_add(radial_context *ctx, struct line_index *index, size_t row,
                             size_t line);

/* Gives a new, packed column a copy of `like`, whose spellings, if any, lie in the column's
 * storage. NULL on failure. */
struct origin *origin_new(radial_context *ctx, struct column *column, struct origin like);
/* Makes room for a spelling for each cell, if there is none. The first `rows` are USUAL. */
radial_status origin_itemise(radial_context *ctx, const struct column *column, size_t rows);
/* Those of the column's verbatim cells, to be added to. NULL on failure. */
struct dictionary *origin_texts(radial_context *ctx, const struct column *column);
/* Gives a new column, which holds the rows of two others, their spellings. */
radial_status origin_join(radial_context *ctx, struct column *joined, const struct column parts[2],
                          const size_t rows[2]);

/* A row's position among those that were read with it. */
static inline size_t origin_place(const struct column *column, size_t row) {
    size_t offset = (size_t)(column_cell(column, row) - column->origin->cells);
    return column->type == RADIAL_TEXT ? offset / sizeof(int32_t) : offset / sizeof(double);
}

/* Of a column that has an origin. */
static inline union spelling stored_spelling(const struct column *column, size_t row) {
    const union spelling *spellings = column->origin->spellings;
    return spellings ? spellings[origin_place(column, row)] : (union spelling){0};
}

/* Never USUAL. `value` is the cell's. */
static inline union spelling origin_spelling(const struct column *column, size_t row,
                                             double value) {
    const struct origin *origin = column->origin;
    if (!origin)
        return marker_spelling(NO_MARKER);
    union spelling own = stored_spelling(column, row);
    return own.bits ? own : spelling_from_usual(origin->usual, value);
}

/* Whether a verbatim cell is a number that needs use_decimal_point to stand among others. */
static inline bool has_decimal_comma(const struct column *column, const char *text, double value) {
    return column->origin->point == ',' && !isnan(value) && strpbrk(text, ".,");
}

/* Any cell as its file had it, such as "007" or, where it is missing, "NA". NULL if not known. */
const char *column_spelling(const struct column *column, size_t row, char buffer[SPELLING_BYTES]);
/* The size of a cell that was given as a whole number, exactly. False for any other cell. */
bool column_magnitude(const struct column *column, size_t row, uint64_t *magnitude);

/* The line on which the cell's row starts, from 1; 0 if it was not read from a text file. */
size_t column_line(const struct column *column, size_t row);

#endif
