/* Writing datasets as CSV, TSV or .npy. */
#include "io/write.h"

#include "io/blocks.h"
#include "io/input.h"

#include <string.h>

/* CSV under such a name would mislead whoever opens it. Other endings promise no format. */
static const char *const foreign_endings[] = {
    ".xlsx",  ".xls",  ".xlsm",   ".xlsb",   ".ods",    ".parquet", ".feather", ".arrow", ".orc",
    ".avro",  ".json", ".jsonl",  ".ndjson", ".xml",    ".html",    ".yaml",    ".yml",   ".arff",
    ".npz",   ".pkl",  ".pickle", ".h5",     ".hdf5",   ".nc",      ".mat",     ".rds",   ".rda",
    ".rdata", ".dta",  ".sav",    ".db",     ".sqlite", ".pdf",     ".png",     ".svg",   ".gz",
    ".bz2",   ".xz",   ".zst",    ".lz4",    ".zip",    ".7z",      ".tar",     ".tgz"};

static radial_status choose_format(radial_context *ctx, const char *path,
                                   const struct format **format) {
    for (size_t i = 0; i < COUNT_OF(foreign_endings); i++)
        if (has_ending(path, foreign_endings[i]))
            return fail(ctx, RADIAL_INVALID,
                        "cannot write '%.300s': a table is written as .csv, .tsv or .npy, not %s",
                        path, foreign_endings[i]);
    bool tabs = has_ending(path, ".tsv") || has_ending(path, ".tab");
    *format = has_ending(path, ".npy") ? &npy_format : tabs ? &tsv_format : &csv_format;
    return RADIAL_OK;
}

static radial_status write_rows(radial_context *ctx, radial_writer *writer,
                                const radial_dataset *data) {
    writer->chunk = data;
    struct rendering rows = {data->rows, .render = writer->format->render, .job = writer,
                             .even = !writer->format->separator};
    TRY(writer->format->measure(ctx, writer, data, &rows.item_bytes));
    writer->rows += data->rows;
    return write_blocks(ctx, writer->output, rows, NULL);
}

static radial_status check_same_columns(radial_context *ctx, const struct dictionary *names,
                                        const radial_dataset *data) {
    if (data->count != names->count)
        return fail(ctx, RADIAL_INVALID, "these rows have %zu columns, but the first had %zu",
                    data->count, names->count);
    for (size_t i = 0; i < data->count; i++)
        if (strcmp(data->columns[i].name, names->texts[i]) != 0)
            return fail(ctx, RADIAL_INVALID, "column %zu is '%.100s', but it was '%.100s' at first",
                        i + 1, data->columns[i].name, names->texts[i]);
    return RADIAL_OK;
}

static radial_status close_writer(radial_context *ctx, radial_writer *writer) {
    if (writer->closed)
        return fail(ctx, RADIAL_INVALID, "the writer has finished or failed already");
    writer->closed = true;
    return RADIAL_OK;
}

static radial_status writer_add(radial_context *ctx, radial_writer *writer,
                                const radial_dataset *data) {
    TRY(close_writer(ctx, writer));
    if (!writer->names) {
        TRY(pool_hold(ctx, &writer->object.pool, data->names));
        writer->names = data->names;
        TRY(writer->format->begin(ctx, writer, data));
    }
    TRY(check_same_columns(ctx, writer->names, data));
    TRY(write_rows(ctx, writer, data));
    writer->closed = false;
    return RADIAL_OK;
}

static radial_status writer_finish(radial_context *ctx, radial_writer *writer) {
    TRY(close_writer(ctx, writer));
    if (!writer->names)
        return fail(ctx, RADIAL_INVALID, "there is nothing to write");
    if (writer->format->end)
        TRY(writer->format->end(ctx, writer));
    return output_commit(ctx, writer->output);
}

static radial_status writer_open(radial_context *ctx, const char *path, radial_writer **out) {
    radial_writer *writer = *out = object_new(ctx, sizeof *writer);
    TRY(ctx->status);
    TRY(choose_format(ctx, path, &writer->format));
    writer->output = output_open(ctx, &writer->object.pool, path);
    return ctx->status;
}

static radial_status write_whole(radial_context *ctx, const radial_dataset *data,
                                 const char *path) {
    radial_writer *writer = NULL;
    TRY(writer_open(ctx, path, &writer));
    TRY(writer_add(ctx, writer, data));
    return writer_finish(ctx, writer);
}

radial_status radial_write(radial_context *ctx, const radial_dataset *data, const char *path) {
    return CALL(ctx, write_whole(ctx, data, path));
}

radial_status radial_writer_open(radial_context *ctx, const char *path, radial_writer **out) {
    return CALL_MAKING(ctx, out, writer_open(ctx, path, out));
}

radial_status radial_writer_add(radial_context *ctx, radial_writer *writer,
                                const radial_dataset *data) {
    return CALL(ctx, writer_add(ctx, writer, data));
}

radial_status radial_writer_finish(radial_context *ctx, radial_writer *writer) {
    return CALL(ctx, writer_finish(ctx, writer));
}

void radial_writer_release(radial_writer *writer) {
    object_release(writer);
}
