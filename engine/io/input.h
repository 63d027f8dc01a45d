/* Reading a file, or standard input for the path "-". */
#ifndef IO_INPUT_H
#define IO_INPUT_H

#include "core/context.h"
#include "radial/files.h"

#include <iconv.h>

#ifndef WINDOW_BYTES
#define WINDOW_BYTES (1 << 20)
#endif
#define GZIP_MAGIC "\x1f\x8b"
enum { MAX_ROW_BYTES = 16 << 20, WINDOW_SLACK = 16 /* bytes past its end that may be loaded */ };

/* A window of whole lines that moves through the text. */
struct input {
    const char *at, *end; /* the lines not yet consumed; the last byte is a line end */
    size_t line;          /* the number of the line at `at` */
    bool drained;         /* nothing follows `end` */
    int file;
    size_t size;        /* of a regular file, else 0 */
    size_t bytes_read;  /* from the file */
    size_t bytes_given; /* by input_read: more, if the file is compressed */
    char magic[8];      /* the first bytes of a regular file */

    struct pool *pool;
    char *buffer;
    size_t filled, capacity;
    iconv_t converter;
    char *raw; /* bytes waiting for the converter; NULL if there is none */
    size_t raw_size;
    struct gzFile_s *compressed; /* NULL unless the file is */
};

/* `encoding` may be NULL for UTF-8. Freeing `pool` closes the file. NULL on failure.
 * The errors of these four do not name the path. */
struct input *input_open(radial_context *ctx, struct pool *pool, const char *path,
                         const char *encoding);
/* Before anything is read: takes a regular file to be in gzip's format. */
radial_status input_decompress(radial_context *ctx, struct input *input);
/* Brings in more text after what is not yet consumed, in a wider window if need be. */
radial_status input_fill(radial_context *ctx, struct input *input);

/* Reads `size` bytes, or fewer at the end of the file. */
radial_status input_read(radial_context *ctx, struct input *input, void *bytes, size_t size,
                         size_t *count);

enum { FILE_PADDING = 4 };

/* A whole file of at most `limit` bytes in scratch memory, and then FILE_PADDING NULs. Its errors
 * name the path. */
radial_status read_file(radial_context *ctx, const char *path, size_t limit, char **bytes,
                        size_t *size);

bool has_magic(const struct input *input, const char *magic);

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/* CR, LF and CRLF each end one line. */
size_t count_lines(const char *text, const char *end);

/* Whether the path ends so, as in ".npy", in either case. */
bool has_ending(const char *path, const char *ending);

#endif
