/* Parsing a run of lines into rows of cells. Pieces allocate nothing, so they run in parallel. */
#ifndef IO_CSV_PIECE_H
#define IO_CSV_PIECE_H

#include "io/csv/dialect.h"

/* A field of text has a span and any other a number. */
union slot {
    double number;
    struct {
        uint32_t offset; /* from the piece's base */
        uint32_t length : 30, quoted : 1, missing : 1;
    } span;
    size_t line;
};

enum fault {
    NO_FAULT,
    BAD_ROW,     /* its width or its quotes */
    NOT_A_NUMBER /* or infinite */
};

struct piece {
    const char *base, *start;
    const char *limit;    /* the piece holds the rows that start before this */
    struct cursor cursor; /* after the last row parsed; counts lines from 0 */
    union slot *slots;    /* for each row, its fields and then its line */
    /* Beside each slot. The code of a verbatim one is its cell's offset from the base. */
    union spelling *spellings;
    union spelling *unions; /* for each field, the bits that any of its spellings has */
    size_t rows, capacity;
    size_t first_row, first_line; /* in the chunk and the file, once they are known */

    enum fault fault; /* of the row at the cursor */
    size_t column;    /* of the faulty cell, or the width of a bad row */
    struct cell cell;
    enum ending ending;
};

/* Parses from `start` to the limit or the first fault, or until the piece is full. */
void piece_parse(const struct dialect *dialect, struct piece *piece, const char *start);

#endif
