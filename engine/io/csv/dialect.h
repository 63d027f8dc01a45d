/* How to read each column of a text table: its name, its type and its decimal mark. */
#ifndef IO_CSV_DIALECT_H
#define IO_CSV_DIALECT_H

#include "data/dictionary.h"
#include "io/csv/cell.h"

#define ROW_NAMES "row"

enum field_type { FIELD_NUMBER, FIELD_TEXT };

struct field {
    enum field_type type;
    bool declared;    /* the type is not a guess */
    bool quoted;      /* its first cells are, with no need, and those of another column are not */
    bool used;        /* otherwise nothing in it is an error */
    const char *unit; /* from cell_unit: that of the first numbers */
    char point;
    bool grouped; /* the point is certain, so the other mark may part thousands */
    struct usual_spelling usual;
    enum { NA_UNDECIDED, NA_IS_MISSING, NA_IS_LEVEL } na;
};

struct dialect {
    int separator;
    size_t count;
    struct field *fields;
    struct dictionary *names;
    struct markers markers;
    bool row_names;  /* in the first column */
    bool numbered;   /* the first column starts with numbers, so #12 there is no cell */
    bool verbatim;   /* NA and the like are text */
    bool quotes_all; /* so quotes do not make NA text */
};

/* Looks at the first rows, and leaves the input at the first. What it makes lives in `pool`. */
radial_status dialect_find(radial_context *ctx, struct pool *pool, struct input *input,
                           const radial_read_options *options, struct dialect *dialect);

#endif
