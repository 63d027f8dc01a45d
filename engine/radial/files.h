/* Reading and writing tables. A cell that was read from text is written with that text. */
#ifndef RADIAL_FILES_H
#define RADIAL_FILES_H

#include "context.h"
#include "fields.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct radial_read_options {
    const char *separator, *decimal, *encoding;
    int header;
    const char *type;                /* "text" or "number", for every column */
    const char *const *column_types; /* pairs: a column's name or position from 1, then its type */
    const char *const *missing;      /* further markers of a missing cell */
    size_t skip;                     /* lines to pass over first */
    /* Nothing in a column fails the read if `used` leaves it out or `unused` lists it: what is not
     * numbers is text. These are names or positions; they give no roles, and need not exist. */
    const char *const *used, *const *unused;
    /* The inputs of a model that the rows are for, which add to `used`. Where one has text for its
     * levels, so has the column, however much it looks like numbers. */
    const radial_field *inputs;
    size_t input_count;
} radial_read_options;

typedef struct radial_reader radial_reader;
typedef struct radial_writer radial_writer;

/* The path "-" is standard input or output. A file is replaced whole or not at all. */
radial_read_options radial_read_defaults(void);
radial_status radial_read(radial_context *ctx, const char *path, const radial_read_options *options,
                          radial_dataset **out);
/* Writes .npy or .tsv if the path ends so, refuses the endings of other formats, and else CSV. */
radial_status radial_write(radial_context *ctx, const radial_dataset *data, const char *path);

/* The same, a chunk of rows at a time. After the last chunk, radial_reader_next gives NULL. */
radial_status radial_reader_open(radial_context *ctx, const char *path,
                                 const radial_read_options *options, radial_reader **out);
radial_status radial_reader_next(radial_context *ctx, radial_reader *reader, radial_dataset **out);
void radial_reader_release(radial_reader *reader);
radial_status radial_writer_open(radial_context *ctx, const char *path, radial_writer **out);
radial_status radial_writer_add(radial_context *ctx, radial_writer *writer,
                                const radial_dataset *data);
/* Puts the file in place. Releasing a writer without this leaves any old file as it was. */
radial_status radial_writer_finish(radial_context *ctx, radial_writer *writer);
void radial_writer_release(radial_writer *writer);
radial_status radial_write_bytes(radial_context *ctx, const char *path, const void *bytes,
                                 size_t size);

/* Makes a name or a cell safe to show on a terminal, in place, and returns its new length. Control
 * characters, changes of direction and bytes that are not UTF-8 become a space or '?'. Messages and
 * notes have been through this already. */
size_t radial_printable(char *text, size_t length);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
