/* One cell of a text table: finding its end, what it means, and how to write it. */
#ifndef IO_CSV_CELL_H
#define IO_CSV_CELL_H

#include "data/dictionary.h"
#include "data/spelling.h"
#include "io/input.h"

#include <string.h>

/* A separator is a character, or one of these. */
enum {
    BLANKS = ' ', /* any run of spaces and tabs */
    GAPS = 256,   /* the same, except a lone space */
    NO_SEPARATOR
};

/* A place in text whose last byte is a line end. */
struct cursor {
    const char *at, *end;
    size_t line;
};

struct cell {
    const char *text; /* without its padding and outer quotes */
    uint32_t length;
    bool quoted;
    unsigned char kind; /* in a sample */
};

enum ending {
    CELL_FOLLOWS,
    ROW_ENDS,
    TEXT_FOLLOWS, /* where the cell should end */
    QUOTE_UNCLOSED
};

/* What stands for a missing cell, beside the usual markers. */
struct markers {
    const char **texts;
    double *values; /* of each text, NaN unless it is a number */
    size_t count;
};

static inline const char *skip_padding(int separator, const char *p) {
    while (*p == ' ' || (*p == '\t' && separator != '\t'))
        p++;
    return p;
}

/* If a cell can end at `p`, moves the cursor on to the next cell or row. */
static inline enum ending cell_finish(int separator, struct cursor *cursor, const char *p) {
    const char *next = skip_padding(separator, p);
    if (*next == separator) {
        cursor->at = next + 1;
        return CELL_FOLLOWS;
    }
    if (is_line_end(*next)) {
        cursor->at = next + 1 + (*next == '\r' && next + 1 < cursor->end && next[1] == '\n');
        cursor->line++;
        return ROW_ENDS;
    }
    if (next == p || (separator != BLANKS && (separator != GAPS || (next == p + 1 && *p == ' '))))
        return TEXT_FOLLOWS;
    cursor->at = next;
    return CELL_FOLLOWS;
}

enum ending cell_scan(int separator, struct cursor *cursor, struct cell *cell);
void skip_line(struct cursor *cursor);

/* NULL gives an empty one. */
static inline struct cell cell_of(const char *text) {
    return (struct cell){text, text ? (uint32_t)strlen(text) : 0};
}

static inline bool cell_is_empty(struct cell cell) {
    return cell.length == 0 && !cell.quoted;
}

bool cell_is_marked(struct cell cell, const struct markers *markers);
/* Empty, NA and the like. Among numbers, letter case does not matter. */
bool cell_is_missing(struct cell cell, bool any_case);
/* Its place among the missing_markers, or NO_MARKER. */
int cell_marker(struct cell cell);
/* Whether they are like US, DE or EMEA, among which NA is one more. */
bool levels_are_codes(const struct dictionary *levels);
/* With `grouped`, whichever of '.' and ',' is not the `point` may part the thousands. */
bool cell_number(struct cell cell, char point, bool grouped, double *value);
/* A number in any spelling. */
bool cell_is_number(struct cell cell);
/* The sign of a currency, or "%", that comes before any letter; else NULL. */
const char *cell_unit(struct cell cell);
/* In a column of that unit, which may be NULL: $5, -$5, ($5) or 5 $. Only 0 may lack a "%". */
bool cell_number_in(struct cell cell, const char *unit, char point, bool grouped, double *value);
bool cell_is_number_in(struct cell cell, const char *unit);
/* A number with a currency or unit, such as $5, 12% or 1.5 kg. */
bool cell_is_amount(struct cell cell);
/* A number with a sign of doubt, such as <5, ~40 or 12*. */
bool cell_is_qualified(struct cell cell);
bool cell_is_total(struct cell cell);
/* UTF-8, with no NUL. */
bool cell_is_text(struct cell cell);

/* Undoes doubled quotes and the guard against formulas, in place. */
struct cell cell_unescape(struct cell cell);

/* Where a cell stands, which decides what it could be mistaken for without quotes. */
enum cell_place { IN_HEADER = 1, FIRST_IN_ROW = 2, ALONE_IN_ROW = 4, AMONG_CODES = 8 };
/* Writes at most cell_print_size bytes and returns their end. `place` is a sum of the above. */
char *cell_print(char *to, const char *text, unsigned place);
size_t cell_print_size(size_t length);

/* The error for a cell: its place, its text, and `cause`. */
radial_status fail_cell(radial_context *ctx, size_t line, size_t column, const char *name,
                        struct cell cell, const char *cause);
/* The error for a row that cell_scan gave up on, or that has `width` cells. */
radial_status fail_row(radial_context *ctx, size_t line, enum ending ending, size_t width,
                       size_t expected);

#endif
