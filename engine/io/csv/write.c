/* Writing datasets as CSV, TSV or .npy. */
#include "io/csv/blocks.h"
#include "io/csv/dialect.h"
#include "io/npy/npy.h"
#include "io/number.h"

#include <math.h>
#include <string.h>

struct radial_writer {
    struct object object;
    struct output *output;
    const struct format *format;
    struct dictionary *names; /* of the first chunk; NULL before it */
    radial_type type;         /* of a .npy file's cells */
    size_t rows;
    bool closed; /* finished, or missing the rows of a chunk that failed */
};

struct format {
    radial_status (*begin)(radial_context *ctx, radial_writer *writer, const radial_dataset *data);
    /* Checks a chunk, and gives the most bytes that one of its rows takes. */
    radial_status (*measure)(radial_context *ctx, const radial_writer *writer,
                             const radial_dataset *data, size_t *bytes);
    char *(*render)(const radial_writer *writer, const radial_dataset *data, size_t first,
                    size_t count, char *to);
    radial_status (*end)(radial_context *ctx, radial_writer *writer); /* may be NULL */
    char separator;
};

/* ---- CSV and TSV ---- */

/* Under an empty name, they are row names again when read back. */
static bool has_row_names(const radial_dataset *data) {
    for (const struct role *role = data->roles; role < data->roles + RADIAL_UNUSED; role++)
        for (size_t i = 0; i < role->count; i++)
            if (role->columns[i] == 0)
                return false;
    return data->count > 1 && strcmp(data->columns[0].name, ROW_NAMES) == 0;
}

static radial_status csv_begin(radial_context *ctx, radial_writer *writer,
                               const radial_dataset *data) {
    size_t size = 0;
    for (size_t i = 0; i < data->count; i++)
        size += cell_print_size(data->columns[i].name) + 1;
    char *line = SCRATCH(ctx, char, size);
    TRY(ctx->status);
    char *to = line;
    for (size_t i = 0; i < data->count; i++) {
        if (i > 0 || !has_row_names(data))
            to = cell_print(to, data->columns[i].name, data->count == 1);
        *to++ = writer->format->separator;
    }
    to[-1] = '\n';
    return output_write(ctx, writer->output, line, (size_t)(to - line));
}

static radial_status csv_measure(radial_context *ctx, const radial_writer *writer,
                                 const radial_dataset *data, size_t *bytes) {
    (void)writer;
    *bytes = 0;
    for (const struct column *column = data->columns; column < data->columns + data->count;
         column++) {
        size_t longest = LONGEST_NUMBER;
        for (size_t t = 0; column->type == RADIAL_TEXT && t < data->rows; t++) {
            const char *text = column_text(column, t);
            longest = max_size(longest, text ? cell_print_size(text) : 0);
        }
        *bytes += longest + 1;
        TRY(check_cancelled(ctx));
    }
    return RADIAL_OK;
}

static char *csv_render(const radial_writer *writer, const radial_dataset *data, size_t first,
                        size_t count, char *to) {
    char separator = writer->format->separator;
    for (size_t t = first; t < first + count; t++) {
        for (const struct column *column = data->columns; column < data->columns + data->count;
             column++) {
            double value = column_number(column, t);
            if (isnan(value)) /* not left empty, since a reader skips empty rows */
                to = mempcpy(to, "NA", 2);
            else if (column->type == RADIAL_TEXT)
                to = cell_print(to, column->levels->texts[(size_t)value], data->count == 1);
            else
                to = number_print(to, value);
            *to++ = separator;
        }
        to[-1] = '\n';
    }
    return to;
}

/* ---- .npy ---- */

static radial_status write_npy_header(radial_context *ctx, radial_writer *writer) {
    char header[NPY_HEADER_SIZE];
    npy_header(writer->type, writer->rows, writer->names->count, header);
    return output_write(ctx, writer->output, header, sizeof header);
}

static radial_status npy_begin(radial_context *ctx, radial_writer *writer,
                               const radial_dataset *data) {
    writer->type = data->columns[0].type;
    for (size_t i = 0; i < data->count; i++)
        if (data->columns[i].type != writer->type || writer->type == RADIAL_TEXT)
            writer->type = RADIAL_FLOAT64;
    return write_npy_header(ctx, writer);
}

static radial_status npy_measure(radial_context *ctx, const radial_writer *writer,
                                 const radial_dataset *data, size_t *bytes) {
    for (const struct column *column = data->columns; column < data->columns + data->count;
         column++) {
        if (column->type == RADIAL_TEXT)
            return fail(ctx, RADIAL_INVALID,
                        "column '%.100s' holds text, and a .npy file holds only numbers",
                        column->name);
        if (column->type != writer->type && writer->type != RADIAL_FLOAT64)
            return fail(ctx, RADIAL_INVALID,
                        "column '%.100s' holds another type of number than in the first rows",
                        column->name);
    }
    *bytes = data->count * type_size(writer->type);
    output_reserve(writer->output, data->rows * *bytes);
    return RADIAL_OK;
}

enum {
    TILE = 256, /* rows that stay in the nearest cache while their columns are put in */
    ABREAST = 4 /* columns fetched together, so that their waits for memory overlap */
};

static void interleave_doubles(const struct column *columns, size_t width, size_t first,
                               size_t count, double *to, size_t stride) {
    double converted[ABREAST][TILE];
    const double *from[ABREAST];
    for (size_t i = 0; i < width; i++) {
        bool packed = column_is_packed(&columns[i]);
        if (!packed)
            column_read(&columns[i], first, count, converted[i]);
        from[i] = packed ? (const double *)columns[i].cells + first : converted[i];
    }
    for (size_t t = 0; t < count; t++, to += stride)
#pragma GCC unroll ABREAST
        for (size_t i = 0; i < ABREAST; i++)
            if (i < width)
                to[i] = from[i][t];
}

static void scatter(struct column column, size_t count, char *to, size_t stride) {
    size_t size = type_size(column.type);
    for (size_t t = 0; t < count; t++) {
        size_t row = column.rows ? column.rows[t] : t;
        memcpy(to + t * stride, column.cells + (ptrdiff_t)row * column.stride, size);
    }
}

static char *npy_render(const radial_writer *writer, const radial_dataset *data, size_t first,
                        size_t count, char *to) {
    size_t size = type_size(writer->type);
    size_t d = data->count;
    for (size_t t = 0; t < count; t += TILE) {
        size_t rows = min_size(TILE, count - t);
        if (writer->type == RADIAL_FLOAT64)
            for (size_t i = 0; i < d; i += ABREAST)
                interleave_doubles(data->columns + i, min_size(ABREAST, d - i), first + t, rows,
                                   (double *)to + t * d + i, d);
        else
            for (size_t i = 0; i < d; i++)
                scatter(column_from(data->columns[i], first + t), rows, to + (t * d + i) * size,
                        d * size);
    }
    return to + count * d * size;
}

/* Only now is the number of rows known. */
static radial_status npy_end(radial_context *ctx, radial_writer *writer) {
    TRY(output_rewind(ctx, writer->output));
    return write_npy_header(ctx, writer);
}

/* ---- The writer ---- */

static const struct format csv = {csv_begin, csv_measure, csv_render, .separator = ','};
static const struct format tsv = {csv_begin, csv_measure, csv_render, .separator = '\t'};
static const struct format npy = {npy_begin, npy_measure, npy_render, npy_end};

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
    *format = has_ending(path, ".npy") ? &npy : tabs ? &tsv : &csv;
    return RADIAL_OK;
}

struct batch {
    const radial_writer *writer;
    const radial_dataset *data;
};

static char *render_rows(const void *job, size_t first, size_t count, char *to) {
    const struct batch *batch = job;
    return batch->writer->format->render(batch->writer, batch->data, first, count, to);
}

static radial_status write_rows(radial_context *ctx, radial_writer *writer,
                                const radial_dataset *data) {
    struct batch batch = {writer, data};
    struct rendering rows = {data->rows, .render = render_rows, .job = &batch};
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
