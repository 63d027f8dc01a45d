#include "data/column.h"

#include <math.h>
#include <string.h>

size_t type_size(radial_type type) {
    static const unsigned char sizes[] = {
        [RADIAL_FLOAT64] = 8, [RADIAL_FLOAT32] = 4, [RADIAL_INT8] = 1,  [RADIAL_INT16] = 2,
        [RADIAL_INT32] = 4,   [RADIAL_INT64] = 8,   [RADIAL_UINT8] = 1, [RADIAL_UINT16] = 2,
        [RADIAL_UINT32] = 4,  [RADIAL_UINT64] = 8,  [RADIAL_TEXT] = 4};
    return sizes[type];
}

void *column_new(radial_context *ctx, const char *name, radial_type type, size_t rows,
                 struct column *column) {
    struct object *storage = object_new(ctx, sizeof *storage);
    char *cells = storage ? pool_raw(ctx, &storage->pool, rows, type_size(type)) : NULL;
    *column = (struct column){.name = name,
                              .type = type,
                              .cells = cells,
                              .stride = (ptrdiff_t)type_size(type),
                              .storage = storage};
    return cells;
}

static inline __attribute__((always_inline)) double read_cell(radial_type type, const char *cell) {
    union {
        double f64;
        float f32;
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } value;
    memcpy(&value, cell, type_size(type)); /* a host's cells need not be aligned */
    switch (type) {
    case RADIAL_FLOAT64: return value.f64;
    case RADIAL_FLOAT32: return value.f32;
    case RADIAL_INT8: return value.i8;
    case RADIAL_INT16: return value.i16;
    case RADIAL_INT32: return value.i32;
    case RADIAL_INT64: return (double)value.i64;
    case RADIAL_UINT8: return value.u8;
    case RADIAL_UINT16: return value.u16;
    case RADIAL_UINT32: return value.u32;
    case RADIAL_UINT64: return (double)value.u64;
    default: return value.i32 < 0 ? (double)NAN : value.i32;
    }
}

static inline __attribute__((always_inline)) void read_cells(radial_type type, struct column column,
                                                             size_t count, double *out) {
    if (column.rows)
        for (size_t t = 0; t < count; t++)
            out[t] = read_cell(type, column.cells + (ptrdiff_t)column.rows[t] * column.stride);
    else
        for (size_t t = 0; t < count; t++)
            out[t] = read_cell(type, column.cells + (ptrdiff_t)t * column.stride);
}

void column_read(const struct column *column, size_t first, size_t count, double *out) {
    /* Unrolled, so that each type gets a loop of its own. */
#pragma GCC unroll 11
    for (radial_type type = RADIAL_FLOAT64; type <= RADIAL_TEXT; type++)
        if (column->type == type)
            read_cells(type, column_from(*column, first), count, out);
}

double column_number(const struct column *column, size_t row) {
    return read_cell(column->type, column_cell(column, row));
}

const char *column_text(const struct column *column, size_t row) {
    double code = column->type == RADIAL_TEXT ? column_number(column, row) : NAN;
    return isnan(code) ? NULL : column->levels->texts[(size_t)code];
}

bool column_is_empty(const struct column *column, size_t rows) {
    for (size_t t = 0; t < rows; t++)
        if (!isnan(column_number(column, t)))
            return false;
    return true;
}

radial_status fail_infinite(radial_context *ctx, const char *column, size_t row) {
    return fail(ctx, RADIAL_INVALID, "row %zu, column '%.100s': the value is infinite", row + 1,
                column);
}
