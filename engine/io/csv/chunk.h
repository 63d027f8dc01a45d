/* The columns of a text table, or of a chunk of it, while they grow. */
#ifndef IO_CSV_CHUNK_H
#define IO_CSV_CHUNK_H

#include "data/origin.h"
#include "io/csv/piece.h"

struct growing {
    struct column column; /* holds a reference to its storage */
    struct dictionary *levels;
    bool itemised; /* some cell is not spelt as usual */
    bool any_quoted;
    const char *word; /* the first cell that is not one of the column's numbers; NULL until then */
    size_t word_line;
    size_t
        judged_at; /* the row at which to ask whether that word was a stray; 0: only at the end */
};

struct chunk {
    struct dialect *dialect;
    struct growing *columns;
    size_t count, rows, capacity;
    struct line_index *lines;
};

/* In scratch memory. NULL on failure. */
struct chunk *chunk_new(radial_context *ctx, struct dialect *dialect);
radial_status chunk_resize(radial_context *ctx, struct chunk *chunk, size_t capacity);
/* Takes the rows of pieces, after growing to `capacity` rows if that is more. */
radial_status chunk_append(radial_context *ctx, struct chunk *chunk, const struct piece *pieces,
                           size_t count, size_t capacity, size_t threads);
/* The numbers so far become the texts that they were read from. */
radial_status chunk_make_text(radial_context *ctx, struct chunk *chunk, size_t column);

#endif
