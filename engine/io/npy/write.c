/* Writing a .npy file, in C order. */
#include "io/write.h"

#include "data/origin.h"
#include "io/npy/npy.h"

#include <inttypes.h>

static radial_status write_npy_header(radial_context *ctx, radial_writer *writer, size_t rows) {
    char header[NPY_HEADER_SIZE];
    writer->header_rows = rows;
    npy_header(writer->type, rows, writer->names->count, header);
    return output_write(ctx, writer->output, header, sizeof header);
}

static radial_status npy_begin(radial_context *ctx, radial_writer *writer,
                               const radial_dataset *data) {
    writer->type = data->columns[0].type;
    for (size_t i = 0; i < data->count; i++)
        if (data->columns[i].type != writer->type || writer->type == RADIAL_TEXT)
            writer->type = RADIAL_FLOAT64;
    TRY(output_allow_rewind(ctx, writer->output));
    return write_npy_header(ctx, writer, data->rows);
}

/* Identifiers that differ must not become one. A column of fractions is not searched for them. */
static radial_status refuse_rounding(radial_context *ctx, const struct column *column,
                                     size_t rows) {
    const struct origin *origin = column->origin;
    if (!is_wide_integer(column->type) &&
        !(origin && origin->spellings && origin->usual.decimals == 0))
        return RADIAL_OK;
    for (size_t t = 0; t < rows; t++) {
        double size = fabs(column_number(column, t));
        uint64_t magnitude = 0;
        if (size >= 0x1p53 && column_magnitude(column, t, &magnitude) &&
            (size == 0x1p64 || (uint64_t)size != magnitude))
            return fail(ctx, RADIAL_INVALID,
                        "column '%.100s' holds a whole number of the size %" PRIu64
                        ", which a .npy file of float64 would round; write CSV, or leave the "
                        "column out",
                        column->name, magnitude);
    }
    return RADIAL_OK;
}

static radial_status npy_measure(radial_context *ctx, radial_writer *writer,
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
        if (writer->type == RADIAL_FLOAT64)
            TRY(refuse_rounding(ctx, column, data->rows));
    }
    *bytes = data->count * type_size(writer->type);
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

static char *npy_render(const void *job, size_t first, size_t count, char *to) {
    const radial_writer *writer = job;
    const radial_dataset *data = writer->chunk;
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
    if (writer->rows == writer->header_rows)
        return RADIAL_OK;
    TRY(output_rewind(ctx, writer->output));
    return write_npy_header(ctx, writer, writer->rows);
}

const struct format npy_format = {npy_begin, npy_measure, npy_render, npy_end};
