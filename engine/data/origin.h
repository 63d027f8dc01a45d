/* Where the cells of a column stood in a text file. */
#ifndef DATA_ORIGIN_H
#define DATA_ORIGIN_H

#include "data/column.h"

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
    const struct line_index *lines;
};

radial_status line_index_start_run(radial_context *ctx, struct line_index *index, size_t row,
                                   size_t line);
/* Rows must be added in order. */
static inline radial_status line_index_add(radial_context *ctx, struct line_index *index,
                                           size_t row, size_t line) {
    const struct line_run *last = index->count ? &index->runs[index->count - 1] : NULL;
    return last && line - last->line == row - last->row
               ? RADIAL_OK
               : line_index_start_run(ctx, index, row, line);
}

/* Gives a new, packed column an origin. NULL on failure. */
struct origin *origin_new(radial_context *ctx, struct column *column);

/* A row's position among those that were read with it. */
static inline size_t origin_place(const struct column *column, size_t row) {
    return (size_t)((column_cell(column, row) - column->origin->cells) / column->stride);
}

/* The line on which the cell's row starts, from 1; 0 if it was not read from a text file. */
size_t column_line(const struct column *column, size_t row);

#endif
