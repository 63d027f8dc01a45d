#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { RAW_BYTES = 64 << 10, PATIENCE_MILLISECONDS = 50 };

static radial_status fail_input(radial_context *ctx) {
    return fail(ctx, RADIAL_IO, "cannot read the file: %s", strerror(errno));
}

static void close_input(void *argument) {
    struct input *input = argument;
    if (input->raw)
        iconv_close(input->converter);
    if (input->compressed)
        gzclose(input->compressed); /* and with it the file */
    else if (input->file >= 0)
        close(input->file);
}

static radial_status open_converter(radial_context *ctx, struct input *input,
                                    const char *encoding) {
    char *raw = pool_raw(ctx, input->pool, RAW_BYTES, 1);
    TRY(ctx->status);
    /* To iconv, an empty name means the locale's encoding. */
    if (!*encoding || (intptr_t)(input->converter = iconv_open("UTF-8", encoding)) == -1)
        return fail(ctx, RADIAL_INVALID,
                    "unknown encoding '%.100s' (try \"windows-1252\" or \"UTF-16\")", encoding);
    input->raw = raw;
    return RADIAL_OK;
}

struct input *input_open(radial_context *ctx, struct pool *pool, const char *path,
                         const char *encoding) {
    struct input *input = NEW(ctx, pool, struct input, 1);
    if (!input)
        return NULL;
    *input = (struct input){.line = 1, .pool = pool};
    input->file = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                         : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (input->file < 0 || fstat(input->file, &status) != 0)
        fail_input(ctx);
    else if (S_ISREG(status.st_mode))
        input->size = (size_t)status.st_size;
    if (input->size > 0 && pread(input->file, input->magic, sizeof input->magic, 0) < 0)
        fail_input(ctx);
    if (pool_defer(ctx, pool, close_input, input) == RADIAL_OK && encoding)
        open_converter(ctx, input, encoding);
    return ctx->status == RADIAL_OK ? input : NULL;
}

bool has_magic(const struct input *input, const char *magic) {
    return memcmp(input->magic, magic, strlen(magic)) == 0;
}

radial_status input_decompress(radial_context *ctx, struct input *input) {
    if (!(input->compressed = gzdopen(input->file, "r")))
        return fail(ctx, RADIAL_NO_MEMORY, "out of memory");
    gzbuffer(input->compressed, RAW_BYTES);
    return RADIAL_OK;
}

static radial_status read_bytes(radial_context *ctx, struct input *input, void *bytes, size_t size,
                                size_t *count) {
    for (*count = 0; *count < size;) {
        TRY(check_cancelled(ctx));
        struct pollfd ready = {input->file, POLLIN};
        if (input->size == 0 && poll(&ready, 1, PATIENCE_MILLISECONDS) <= 0)
            continue;
        ssize_t got = read(input->file, (char *)bytes + *count, size - *count);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return fail_input(ctx);
        *count += got < 0 ? 0 : (size_t)got;
    }
    input->bytes_read += *count;
    return RADIAL_OK;
}

static radial_status read_compressed(radial_context *ctx, struct input *input, void *bytes,
                                     size_t size, size_t *count) {
    int error = Z_OK;
    *count = gzfread(bytes, 1, size, input->compressed);
    gzerror(input->compressed, &error);
    input->bytes_read = (size_t)gzoffset(input->compressed);
    switch (error) {
    case Z_OK: return check_cancelled(ctx);
    case Z_ERRNO: return fail_input(ctx);
    case Z_MEM_ERROR: return fail(ctx, RADIAL_NO_MEMORY, "out of memory");
    default:
        return fail(ctx, RADIAL_INVALID, "the compressed file is damaged%s",
                    error == Z_BUF_ERROR ? ": it ends too soon" : "");
    }
}

radial_status input_read(radial_context *ctx, struct input *input, void *bytes, size_t size,
                         size_t *count) {
    TRY((input->compressed ? read_compressed : read_bytes)(ctx, input, bytes, size, count));
    input->bytes_given += *count;
    return RADIAL_OK;
}

static radial_status read_all(radial_context *ctx, struct input *input, size_t limit, char **bytes,
                              size_t *size) {
    /* A pipe has no size to go by. */
    for (size_t room = input->size + 1; max_size(input->size, *size) <= limit;
         room = min_size(4 * room + RAW_BYTES, limit + 1)) {
        char *buffer = pool_raw(ctx, &ctx->scratch, room + FILE_PADDING, 1);
        size_t count = 0;
        TRY(ctx->status);
        *bytes = *size ? memcpy(buffer, *bytes, *size) : buffer;
        TRY(input_read(ctx, input, buffer + *size, room - *size, &count));
        *size += count;
        if (*size < room) {
            memset(buffer + *size, 0, FILE_PADDING);
            return RADIAL_OK;
        }
    }
    return fail(ctx, RADIAL_INVALID, "the file is larger than the limit of %.0f MB",
                (double)limit / 1e6);
}

radial_status read_file(radial_context *ctx, const char *path, size_t limit, char **bytes,
                        size_t *size) {
    struct input *input = input_open(ctx, &ctx->scratch, path, NULL);
    *bytes = NULL;
    *size = 0;
    if (input && read_all(ctx, input, limit, bytes, size) == RADIAL_OK)
        return RADIAL_OK;
    return fail_within(ctx, "%s", path);
}

size_t count_lines(const char *text, const char *end) {
    size_t count = 0;
    for (const char *p = text; p < end; p++)
        count += *p == '\r' || (*p == '\n' && (p == text || p[-1] != '\r'));
    return count;
}

static radial_status fill_plain(radial_context *ctx, struct input *input) {
    size_t count = 0;
    TRY(input_read(ctx, input, input->buffer + input->filled, input->capacity - input->filled,
                   &count));
    input->filled += count;
    input->drained = input->filled < input->capacity;
    return RADIAL_OK;
}

static radial_status fill_converted(radial_context *ctx, struct input *input) {
    for (int error = 0; error != E2BIG && !input->drained;) {
        size_t count = 0;
        TRY(input_read(ctx, input, input->raw + input->raw_size, RAW_BYTES - input->raw_size,
                       &count));
        input->raw_size += count;
        bool file_ended = input->raw_size < RAW_BYTES;
        input->drained = input->raw_size == 0;
        char *from = input->raw;
        char *to = input->buffer + input->filled;
        size_t room = input->capacity - input->filled;
        /* At the end, a NULL source draws out a letter that was waiting for its accent. */
        size_t result =
            iconv(input->converter, input->drained ? NULL : &from, &input->raw_size, &to, &room);
        error = result == (size_t)-1 ? errno : 0;
        input->filled = input->capacity - room;
        memmove(input->raw, from, input->raw_size);
        if (error == EILSEQ || (error == EINVAL && file_ended))
            return fail(ctx, RADIAL_INVALID,
                        "line %zu: the text is not in the encoding that option 'encoding' names",
                        input->line + count_lines(input->buffer, to));
    }
    return RADIAL_OK;
}

/* Moves what is not yet consumed to the front, of a new buffer if this one would gain nothing. */
static radial_status make_room(radial_context *ctx, struct input *input) {
    char *buffer = input->buffer;
    size_t kept = buffer ? input->filled - (size_t)(input->at - buffer) : 0;
    if (input->at == buffer) {
        if (input->capacity >= MAX_ROW_BYTES)
            return fail(ctx, RADIAL_INVALID,
                        "line %zu: the row is longer than the limit of %d MB, or a quote in it is "
                        "never closed",
                        input->line, MAX_ROW_BYTES >> 20);
        bool small = !buffer && !input->raw && !input->compressed && input->size > 0 &&
                     input->size < WINDOW_BYTES;
        input->capacity = small ? input->size + 1 : max_size(WINDOW_BYTES, 4 * input->capacity);
        input->capacity = min_size(input->capacity, MAX_ROW_BYTES);
        buffer = pool_raw(ctx, input->pool, input->capacity + WINDOW_SLACK, 1);
        TRY(ctx->status);
    }
    if (kept > 0)
        memmove(buffer, input->at, kept);
    input->at = input->buffer = buffer;
    input->filled = kept;
    return RADIAL_OK;
}

radial_status input_fill(radial_context *ctx, struct input *input) {
    do {
        TRY(make_room(ctx, input));
        TRY(input->raw ? fill_converted(ctx, input) : fill_plain(ctx, input));
        char *end = input->buffer + input->filled;
        if (input->drained)
            *end++ = '\n';
        else if (end[-1] == '\r') /* its LF may be still to come */
            end--;
        while (end > input->buffer && !is_line_end(end[-1]))
            end--;
        input->end = end;
    } while (input->end == input->at);
    return RADIAL_OK;
}

bool has_ending(const char *path, const char *ending) {
    const char *last = strrchr(path, '.');
    return last && strcasecmp(last, ending) == 0;
}
