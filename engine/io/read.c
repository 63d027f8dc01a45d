/* Reading a dataset from a text table or a .npy file, whole or in chunks. */
#include "core/options.h"
#include "io/csv/table.h"
#include "io/npy/npy.h"

#include <string.h>

enum { ARRAY_CHUNK_CELLS = 1 << 20 };

struct radial_reader {
    struct object object;
    const char *path;
    struct table *table;
    radial_dataset *array; /* in place of a table */
    size_t row;            /* the array's next */
    bool failed;
};

const radial_option radial_read_option_table[] = {
    OPTION(radial_read_options, TEXT, separator, 0),
    OPTION(radial_read_options, TEXT, decimal, 0),
    OPTION(radial_read_options, TEXT, encoding, 0),
    OPTION(radial_read_options, FLAG, header, -1),
    NAMED_OPTION("types", radial_read_options, TEXT, type, 0),
    NAMED_OPTION("types", radial_read_options, PAIRS, column_types, 0),
    OPTION(radial_read_options, TEXTS, missing, 0),
    OPTION(radial_read_options, SIZE, skip, 0, 0, MAX_COUNT),
    OPTION(radial_read_options, TEXTS, used, 0),
    OPTION(radial_read_options, TEXTS, unused, 0),
    {0}};

radial_read_options radial_read_defaults(void) {
    radial_read_options options = {0};
    options_reset(radial_read_option_table, &options);
    return options;
}

static radial_status name_failure(radial_context *ctx, const char *path) {
    if (ctx->status == RADIAL_OK || ctx->status == RADIAL_CANCELLED)
        return ctx->status;
    size_t length = strlen(path);
    return fail_within(ctx, "%s",
                       strcmp(path, "-") == 0 ? "standard input"
                                              : path + length - min_size(length, 200));
}

static radial_status open_source(radial_context *ctx, radial_reader *reader,
                                 const radial_read_options *options) {
    struct pool *pool = &reader->object.pool;
    struct input *input = input_open(ctx, pool, reader->path, options->encoding);
    TRY(ctx->status);
    if (!has_ending(reader->path, ".npy") && !has_magic(input, NPY_MAGIC)) {
        if (has_magic(input, GZIP_MAGIC))
            TRY(input_decompress(ctx, input));
        reader->table = table_open(ctx, input, options);
        return ctx->status;
    }
    if ((options->missing && *options->missing) || options->type ||
        (options->column_types && *options->column_types))
        return fail(ctx, RADIAL_INVALID, "options 'missing' and 'types' are for text tables only");
    TRY(npy_read(ctx, input, reader->path, &reader->array));
    return pool_hold(ctx, pool, reader->array);
}

static radial_status reader_open(radial_context *ctx, const char *path,
                                 const radial_read_options *given, radial_reader **out) {
    radial_read_options options = given ? *given : radial_read_defaults();
    TRY(options_check(ctx, radial_read_option_table, &options));
    radial_reader *reader = *out = object_new(ctx, sizeof *reader);
    TRY(ctx->status);
    reader->path = pool_text(ctx, &reader->object.pool, path);
    TRY(ctx->status);
    open_source(ctx, reader, &options);
    return name_failure(ctx, path);
}

static radial_status reader_next(radial_context *ctx, radial_reader *reader, radial_dataset **out) {
    const radial_dataset *array = reader->array;
    if (reader->failed) {
        fail(ctx, RADIAL_INVALID, "reading cannot go on after a failure");
    } else if (!array) {
        table_read(ctx, reader->table, false, out);
    } else if (reader->row < array->rows) {
        size_t count = min_size(array->rows - reader->row, ARRAY_CHUNK_CELLS / array->count);
        *out = dataset_slice(ctx, array, reader->row, count);
        reader->row += count;
    }
    reader->failed = check_cancelled(ctx) != RADIAL_OK;
    return name_failure(ctx, reader->path);
}

static radial_status read_whole(radial_context *ctx, const char *path,
                                const radial_read_options *options, radial_dataset **out) {
    radial_reader *reader = NULL;
    TRY(reader_open(ctx, path, options, &reader));
    *out = reader->array;
    if (reader->table)
        table_read(ctx, reader->table, true, out);
    return name_failure(ctx, path);
}

radial_status radial_read(radial_context *ctx, const char *path, const radial_read_options *options,
                          radial_dataset **out) {
    return CALL_MAKING(ctx, out, read_whole(ctx, path, options, out));
}

radial_status radial_reader_open(radial_context *ctx, const char *path,
                                 const radial_read_options *options, radial_reader **out) {
    return CALL_MAKING(ctx, out, reader_open(ctx, path, options, out));
}

radial_status radial_reader_next(radial_context *ctx, radial_reader *reader, radial_dataset **out) {
    return CALL_MAKING(ctx, out, reader_next(ctx, reader, out));
}

void radial_reader_release(radial_reader *reader) {
    object_release(reader);
}
