/* A writer of tables, and what it asks of each format. */
#ifndef IO_WRITE_H
#define IO_WRITE_H

#include "data/dataset.h"
#include "io/output.h"

struct radial_writer {
    struct object object;
    struct output *output;
    const struct format *format;
    struct dictionary *names; /* of the first chunk; NULL before it */
    radial_type type;         /* of a .npy file's cells */
    size_t rows;
    size_t header_rows;          /* as the .npy header has them so far */
    const radial_dataset *chunk; /* that is being written */
    const unsigned *places;      /* a cell_place for each of its columns */
    bool closed;                 /* finished, or missing the rows of a chunk that failed */
};

struct format {
    radial_status (*begin)(radial_context *ctx, radial_writer *writer, const radial_dataset *data);
    /* Checks a chunk, and gives the most bytes that one of its rows takes. */
    radial_status (*measure)(radial_context *ctx, radial_writer *writer, const radial_dataset *data,
                             size_t *bytes);
    char *(*render)(const void *writer, size_t first, size_t count,
                    char *to);                                        /* rows of its chunk */
    radial_status (*end)(radial_context *ctx, radial_writer *writer); /* may be NULL */
    char separator; /* none where all rows take the same number of bytes */
};

extern const struct format csv_format, tsv_format, npy_format;

#endif
