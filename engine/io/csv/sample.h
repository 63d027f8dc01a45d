/* The first rows of a text table, split by one separator, and where the table lies among them. */
#ifndef IO_CSV_SAMPLE_H
#define IO_CSV_SAMPLE_H

#include "io/csv/cell.h"

enum kind { EMPTY, MISSING, NUMBER, WORD };

struct record {
    struct cursor start, next;
    struct cell *cells;
    size_t width, used; /* cells in all, and up to the last that is not empty */
    enum ending ending;
    bool after_gap; /* an empty line is above it */
};

struct sample {
    int separator;
    struct cursor start;
    struct record *records; /* neither comments nor empty rows */
    size_t count;
    struct record comment; /* the last above the first record, without its '#' */
    size_t width, used;    /* the usual width, and the most that records of that width use */
    bool *numeric;         /* by column */
    bool any_numeric;
};

radial_status sample_take(radial_context *ctx, struct cursor text, int separator,
                          const struct markers *markers, struct sample *sample);

/* Empty cells at the end of a row do not count against it. */
static inline bool record_fits(const struct sample *sample, const struct record *record) {
    return record->ending == ROW_ENDS && record->used <= sample->width &&
           record->width >= sample->used;
}

static inline enum kind kind_at(const struct record *record, size_t column) {
    return column < record->used ? record->cells[column].kind : EMPTY;
}

size_t count_kind(const struct record *record, enum kind kind);

/* A line that starts with '#' may be a row, such as #ff0000,1, unless a blank follows. */
static inline bool is_plain_comment(const char *p) {
    return p[0] == '#' && (unsigned char)p[1] <= ' ';
}

#endif
