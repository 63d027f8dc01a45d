#include "io/npy/npy.h"

#include "data/mapping.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "cells are used as they lie in the file");

enum { MAGIC_SIZE = 6, MAX_HEADER = 1 << 16, LARGEST_COPIED = 256 << 10 };

struct array {
    radial_type type;
    bool by_columns;
    size_t rows, columns;
    size_t offset; /* of the cells in the file */
};

struct storage {
    struct object object;
    char *bytes;
    size_t size;
    const struct mapping *mapping; /* NULL for a copy */
};

static const char *const type_codes[] = {
    [RADIAL_FLOAT64] = "f8", [RADIAL_FLOAT32] = "f4", [RADIAL_INT8] = "i1",  [RADIAL_INT16] = "i2",
    [RADIAL_INT32] = "i4",   [RADIAL_INT64] = "i8",   [RADIAL_UINT8] = "u1", [RADIAL_UINT16] = "u2",
    [RADIAL_UINT32] = "u4",  [RADIAL_UINT64] = "u8"};

void npy_header(radial_type type, size_t rows, size_t columns, char header[NPY_HEADER_SIZE]) {
    int length = snprintf(header, NPY_HEADER_SIZE,
                          NPY_MAGIC "%c%c%c%c{'descr': '%c%s', 'fortran_order': False, "
                                    "'shape': (%zu, %zu), }",
                          1, 0, NPY_HEADER_SIZE - 10, 0, type_size(type) == 1 ? '|' : '<',
                          type_codes[type], rows, columns);
    memset(header + length, ' ', NPY_HEADER_SIZE - (size_t)length);
    header[NPY_HEADER_SIZE - 1] = '\n';
}

static radial_status fail_header(radial_context *ctx, const char *part) {
    return fail(ctx, RADIAL_INVALID, "the .npy header is damaged: its %s cannot be read", part);
}

/* The header is a Python dict. Gives the text after the key and its colon, or "". */
static const char *value_of(const char *header, const char *key) {
    const char *p = strstr(header, key);
    return p ? p + strlen(key) + strspn(p + strlen(key), "'\": ") : "";
}

static radial_status parse_type(radial_context *ctx, const char *text, radial_type *type) {
    int length = (int)strcspn(text, "'\"");
    if (length == 3 && text[0] == '>')
        return fail(ctx, RADIAL_INVALID, "the array is big-endian; save it with astype('<%.2s')",
                    text + 1);
    if (length == 3 && strchr("<|=", text[0])) {
        const char *code = strncmp(text + 1, "b1", 2) == 0 ? "u1" : text + 1;
        for (*type = 0; *type < COUNT_OF(type_codes); ++*type)
            if (strncmp(code, type_codes[*type], 2) == 0)
                return RADIAL_OK;
    }
    if (length == 0)
        return fail_header(ctx, "type");
    return fail(ctx, RADIAL_INVALID,
                "the array's type is '%.*s'; save it as float64, float32, integers or booleans",
                text[0] == '[' ? 9
                : length < 20  ? length
                               : 20,
                text[0] == '[' ? "a record" : text);
}

static radial_status parse_shape(radial_context *ctx, const char *p, struct array *array) {
    size_t sizes[2] = {1, 1};
    size_t count = 0;
    if (*p++ != '(')
        return fail_header(ctx, "shape");
    for (; *p >= '0' && *p <= '9'; count++) {
        char *end = NULL;
        sizes[count % 2] = strtoull(p, &end, 10);
        p = end + strspn(end, "L, ");
    }
    if (*p != ')')
        return fail_header(ctx, "shape");
    if (count < 1 || count > 2)
        return fail(ctx, RADIAL_INVALID, "the array has %zu dimensions, and a table 1 or 2", count);
    if (sizes[1] < 1 || sizes[1] > RADIAL_MAX_COLUMNS)
        return fail(ctx, RADIAL_INVALID, "the array has %zu columns; the limit is from 1 to %d",
                    sizes[1], RADIAL_MAX_COLUMNS);
    array->rows = sizes[0];
    array->columns = sizes[1];
    return RADIAL_OK;
}

static radial_status parse_header(radial_context *ctx, const struct storage *file,
                                  struct array *array) {
    if (file->size < MAGIC_SIZE + 6 || memcmp(file->bytes, NPY_MAGIC, MAGIC_SIZE) != 0)
        return fail(ctx, RADIAL_INVALID, "this is not a .npy file: it does not start as one");
    int version = (unsigned char)file->bytes[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return fail(ctx, RADIAL_INVALID, "the .npy version is %d; 1 to 3 can be read", version);
    uint32_t length = 0;
    size_t length_size = version == 1 ? 2 : 4;
    memcpy(&length, file->bytes + MAGIC_SIZE + 2, length_size);
    array->offset = MAGIC_SIZE + 2 + length_size + length;
    if (length > MAX_HEADER || array->offset > file->size)
        return fail_header(ctx, "length");
    const char *header =
        pool_format(ctx, &ctx->scratch, "%.*s", (int)length, file->bytes + array->offset - length);
    TRY(ctx->status);
    TRY(parse_type(ctx, value_of(header, "descr"), &array->type));
    const char *order = value_of(header, "fortran_order");
    array->by_columns = strncmp(order, "True", 4) == 0;
    if (!array->by_columns && strncmp(order, "False", 5) != 0)
        return fail_header(ctx, "order");
    return parse_shape(ctx, value_of(header, "shape"), array);
}

/* A copy is as quick for a small file, and safe from programs that rewrite it in place. */
static radial_status load(radial_context *ctx, struct input *input, const char *path,
                          struct storage *storage) {
    if (input->size <= LARGEST_COPIED) {
        storage->bytes = pool_raw(ctx, &storage->object.pool, input->size, 1);
        TRY(ctx->status);
        return input_read(ctx, input, storage->bytes, input->size, &storage->size);
    }
    storage->mapping = mapping_new(ctx, &storage->object.pool, input->file, path);
    TRY(ctx->status);
    storage->bytes = storage->mapping->bytes;
    storage->size = storage->mapping->size;
    return RADIAL_OK;
}

radial_status npy_read(radial_context *ctx, struct input *input, const char *path,
                       radial_dataset **out) {
    if (input->size == 0)
        return fail(ctx, RADIAL_INVALID, "the .npy file is empty, or is not a regular file");
    struct storage *storage = object_new(ctx, sizeof *storage);
    struct array array = {.columns = 1};
    TRY(ctx->status);
    TRY(load(ctx, input, path, storage));
    TRY(parse_header(ctx, storage, &array));
    size_t size = type_size(array.type);
    size_t rows_held = (storage->size - array.offset) / size / array.columns;
    if (rows_held != array.rows)
        return fail(ctx, RADIAL_INVALID,
                    "the file is %s: its header gives %zu rows, but it has %zu",
                    rows_held < array.rows ? "truncated" : "too long", array.rows, rows_held);
    struct column *columns = SCRATCH(ctx, struct column, array.columns);
    TRY(ctx->status);
    size_t step = array.rows == 0 ? 0 : array.by_columns ? array.rows * size : size;
    for (size_t i = 0; i < array.columns; i++)
        columns[i] =
            (struct column){.type = array.type,
                            .cells = storage->bytes + array.offset + i * step,
                            .stride = (ptrdiff_t)(array.by_columns ? size : array.columns * size),
                            .storage = storage,
                            .mapping = storage->mapping};
    *out = dataset_new(ctx, array.rows, columns, array.columns);
    return ctx->status;
}
