/* A column: a strided run of cells, seen through an optional list of rows. */
#ifndef DATA_COLUMN_H
#define DATA_COLUMN_H

#include "data/dictionary.h"
#include "radial/dataset.h"

struct column {
    const char *name;
    radial_type type; /* the cells of RADIAL_TEXT are int32_t codes of `levels`, -1 if missing */
    const char *cells;
    ptrdiff_t stride;
    const size_t *rows; /* NULL: in order */
    const struct dictionary *levels;
    const void *storage, *selection; /* the objects that own `cells` and `rows`, if any do */
    const struct mapping *mapping;   /* where the cells lie in a file */
    const char *series;              /* a lagged column is series(t + offset) */
    ptrdiff_t offset;
    const struct origin *origin;  /* where the cells were read from a text file */
    bool named;                   /* the user listed it among the inputs */
    radial_date_order date_order; /* as the user gave it */
};

size_t type_size(radial_type type);

/* A double does not hold every number of such a type. */
static inline bool is_wide_integer(radial_type type) {
    return type == RADIAL_INT64 || type == RADIAL_UINT64;
}

/* Makes a packed column and returns its cells, uncleared, for the caller to fill. */
void *column_new(radial_context *ctx, const char *name, radial_type type, size_t rows,
                 struct column *column);

static inline const char *column_cell(const struct column *column, size_t row) {
    return column->cells + (ptrdiff_t)(column->rows ? column->rows[row] : row) * column->stride;
}

/* Text gives its codes, and a missing cell NaN. */
void column_read(const struct column *column, size_t first, size_t count, double *out);
double column_number(const struct column *column, size_t row);
/* NULL if missing, or if the column holds numbers. */
const char *column_text(const struct column *column, size_t row);

bool column_is_empty(const struct column *column, size_t rows);

static inline bool column_is_packed(const struct column *column) {
    return column->type == RADIAL_FLOAT64 && column->stride == sizeof(double) && !column->rows &&
           (uintptr_t)column->cells % sizeof(double) == 0;
}

static inline struct column column_from(struct column column, size_t first) {
    if (column.rows)
        column.rows += first;
    else if (first > 0)
        column.cells += (ptrdiff_t)first * column.stride;
    return column;
}

/* The error for an infinite cell. */
radial_status fail_infinite(radial_context *ctx, const char *column, size_t row);

#endif
