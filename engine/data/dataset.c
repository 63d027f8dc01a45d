#include "data/dataset.h"

#include "core/options.h"

#include <stdio.h>
#include <string.h>

enum { COPIED_ROWS = 64 }; /* at a time, so that a host's rows stay in the cache for each column */

static radial_status adopt(radial_context *ctx, radial_dataset *data, struct column column) {
    struct pool *pool = &data->object.pool;
    char numbered[32];
    if (!column.name)
        snprintf(numbered, sizeof numbered, "x%zu", data->count + 1);
    const char *name = column.name ? column.name : numbered;
    int32_t code = dictionary_add(ctx, data->names, name, strlen(name));
    TRY(ctx->status);
    if ((size_t)code != data->count)
        return fail(ctx, RADIAL_INVALID, "columns %d and %zu are both named '%.100s'", code + 1,
                    data->count + 1, name);
    column.name = data->names->texts[code];
    column.series = pool_text(ctx, pool, column.series);
    pool_hold(ctx, pool, column.storage);
    pool_hold(ctx, pool, column.selection);
    pool_hold(ctx, pool, column.levels);
    struct role *inputs = &data->roles[RADIAL_INPUT];
    inputs->columns[inputs->count++] = data->count;
    data->columns[data->count++] = column;
    return ctx->status;
}

static radial_status check_width(radial_context *ctx, size_t count) {
    if (count < 1 || count > RADIAL_MAX_COLUMNS)
        return fail(ctx, RADIAL_INVALID, "a dataset must have from 1 to %d columns, not %zu",
                    RADIAL_MAX_COLUMNS, count);
    return ctx->status;
}

radial_dataset *dataset_new(radial_context *ctx, size_t rows, const struct column *columns,
                            size_t count) {
    check_width(ctx, count);
    radial_dataset *data = object_new(ctx, sizeof *data);
    if (!data)
        return NULL;
    struct pool *pool = &data->object.pool;
    data->rows = rows;
    data->columns = NEW(ctx, pool, struct column, count);
    data->names = dictionary_new(ctx);
    size_t *places = NEW(ctx, pool, size_t, count * RADIAL_UNUSED);
    if (pool_hold(ctx, pool, data->names) != RADIAL_OK)
        return NULL;
    for (size_t role = 0; role < RADIAL_UNUSED; role++)
        data->roles[role].columns = places + role * count;
    for (size_t i = 0; i < count; i++)
        if (adopt(ctx, data, columns[i]) != RADIAL_OK)
            return NULL;
    return data;
}

radial_dataset *dataset_like(radial_context *ctx, const radial_dataset *like, size_t rows,
                             const struct column *columns, size_t count) {
    radial_dataset *data = dataset_new(ctx, rows, columns, count);
    if (!data)
        return NULL;
    for (size_t role = 0; role < RADIAL_UNUSED; role++) {
        const struct role *from = &like->roles[role];
        memcpy(data->roles[role].columns, from->columns, from->count * sizeof *from->columns);
        data->roles[role].count = from->count;
    }
    struct role *inputs = &data->roles[RADIAL_INPUT];
    for (size_t i = like->count; i < count; i++)
        inputs->columns[inputs->count++] = i;
    return data;
}

radial_dataset *dataset_of_numbers(radial_context *ctx, size_t rows, const char *const *names,
                                   size_t count, double **cells) {
    struct column *columns = SCRATCH(ctx, struct column, count);
    for (size_t i = 0; columns && i < count; i++)
        cells[i] = column_new(ctx, names ? names[i] : NULL, RADIAL_FLOAT64, rows, &columns[i]);
    return dataset_new(ctx, rows, columns, count);
}

void dataset_set_role(radial_dataset *data, size_t column, radial_role role) {
    for (struct role *old = data->roles; old < data->roles + RADIAL_UNUSED; old++) {
        size_t kept = 0;
        for (size_t i = 0; i < old->count; i++)
            if (old->columns[i] != column)
                old->columns[kept++] = old->columns[i];
        old->count = kept;
    }
    if (role != RADIAL_UNUSED)
        data->roles[role].columns[data->roles[role].count++] = column;
}

bool is_default_name(const char *name) {
    return name[0] == 'x' && name[1] != '\0' && name[1 + strspn(name + 1, "0123456789")] == '\0';
}

radial_status dataset_find(radial_context *ctx, const radial_dataset *data, const char *name,
                           size_t *column) {
    int32_t code = dictionary_find(data->names, name);
    if (code < 0)
        return choose(ctx, "column", name, data->names->texts, data->count, sizeof(char *), column);
    *column = (size_t)code;
    return ctx->status;
}

static radial_status encode_texts(radial_context *ctx, size_t rows, radial_column from,
                                  struct column *to) {
    int32_t *codes = column_new(ctx, from.name, RADIAL_TEXT, rows, to);
    struct dictionary *levels = dictionary_new(ctx);
    ptrdiff_t stride = from.stride ? from.stride : (ptrdiff_t)sizeof(char *);
    for (size_t t = 0; t < rows && ctx->status == RADIAL_OK; t++) {
        const char *text =
            *(const char *const *)((const char *)from.values + (ptrdiff_t)t * stride);
        codes[t] = text ? dictionary_add(ctx, levels, text, strlen(text)) : -1;
    }
    to->levels = levels;
    return ctx->status;
}

static radial_status copy_cells(radial_context *ctx, struct column from, size_t place, size_t first,
                                size_t count, char *cells) {
    size_t size = type_size(from.type);
    double values[COPIED_ROWS];
    column_read(&from, first, count, values);
    for (size_t t = 0; t < count; t++)
        if (isinf(values[t]))
            return fail_infinite(
                ctx, from.name ? from.name : pool_format(ctx, &ctx->scratch, "x%zu", place + 1),
                first + t);
    if (from.type == RADIAL_FLOAT64)
        memcpy(cells + first * size, values, count * size);
    for (size_t t = first; from.type != RADIAL_FLOAT64 && t < first + count; t++)
        memcpy(cells + t * size, column_cell(&from, t), size);
    return RADIAL_OK;
}

static void copy_numbers(radial_context *ctx, size_t rows, struct column *columns, size_t count) {
    struct column *hosts = pool_copy(ctx, &ctx->scratch, columns, count, sizeof *columns);
    for (size_t i = 0; i < count; i++)
        if (columns[i].type != RADIAL_TEXT)
            column_new(ctx, columns[i].name, columns[i].type, rows, &columns[i]);
    for (size_t first = 0; first < rows && ctx->status == RADIAL_OK; first += COPIED_ROWS)
        for (size_t i = 0; i < count; i++)
            if (columns[i].type != RADIAL_TEXT)
                copy_cells(ctx, hosts[i], i, first, min_size(COPIED_ROWS, rows - first),
                           (char *)columns[i].cells);
}

static radial_status from_host(radial_context *ctx, size_t rows, const radial_column *given,
                               size_t count, bool copy, radial_dataset **out) {
    check_width(ctx, count);
    struct column *columns = SCRATCH(ctx, struct column, count);
    TRY(ctx->status);
    for (size_t i = 0; i < count; i++) {
        radial_column from = given[i];
        if ((unsigned)from.type > RADIAL_TEXT || (!from.values && rows > 0))
            return fail(ctx, RADIAL_INVALID, "column %zu has no values, or an unknown type", i + 1);
        columns[i] =
            (struct column){.name = from.name,
                            .type = from.type,
                            .cells = from.values,
                            .stride = from.stride ? from.stride : (ptrdiff_t)type_size(from.type)};
        if (from.type == RADIAL_TEXT)
            TRY(encode_texts(ctx, rows, from, &columns[i]));
    }
    if (copy)
        copy_numbers(ctx, rows, columns, count);
    *out = dataset_new(ctx, rows, columns, count);
    return ctx->status;
}

static radial_status wrap_matrix(radial_context *ctx, radial_matrix matrix,
                                 const char *const *names, radial_dataset **out) {
    check_width(ctx, matrix.columns);
    radial_column *columns = SCRATCH(ctx, radial_column, matrix.columns);
    TRY(ctx->status);
    for (size_t i = 0; i < matrix.columns; i++) {
        if (names && !names[i])
            return fail(ctx, RADIAL_INVALID, "%zu names for %zu columns", i, matrix.columns);
        columns[i] = (radial_column){names ? names[i] : NULL, RADIAL_FLOAT64,
                                     matrix.values ? matrix.values + i : NULL,
                                     (ptrdiff_t)(matrix.columns * sizeof(double))};
    }
    return from_host(ctx, matrix.rows, columns, matrix.columns, false, out);
}

radial_status radial_dataset_wrap(radial_context *ctx, size_t rows, const radial_column *columns,
                                  size_t count, radial_dataset **out) {
    return CALL_MAKING(ctx, out, from_host(ctx, rows, columns, count, false, out));
}

radial_status radial_dataset_wrap_matrix(radial_context *ctx, radial_matrix matrix,
                                         const char *const *names, radial_dataset **out) {
    return CALL_MAKING(ctx, out, wrap_matrix(ctx, matrix, names, out));
}

radial_status radial_dataset_copy(radial_context *ctx, size_t rows, const radial_column *columns,
                                  size_t count, radial_dataset **out) {
    return CALL_MAKING(ctx, out, from_host(ctx, rows, columns, count, true, out));
}

radial_dataset *radial_dataset_retain(const radial_dataset *data) {
    return object_retain(data);
}

void radial_dataset_release(radial_dataset *data) {
    object_release(data);
}

size_t radial_row_count(const radial_dataset *data) {
    return data->rows;
}

size_t radial_column_count(const radial_dataset *data) {
    return data->count;
}

const char *radial_column_name(const radial_dataset *data, size_t column) {
    return data->columns[column].name;
}

radial_type radial_column_type(const radial_dataset *data, size_t column) {
    return data->columns[column].type;
}

radial_status radial_column_find(radial_context *ctx, const radial_dataset *data, const char *name,
                                 size_t *column) {
    return CALL(ctx, dataset_find(ctx, data, name, column));
}

const size_t *radial_role_columns(const radial_dataset *data, radial_role role, size_t *count) {
    *count = role < RADIAL_UNUSED ? data->roles[role].count : 0;
    return role < RADIAL_UNUSED ? data->roles[role].columns : NULL;
}

void radial_column_numbers(const radial_dataset *data, size_t column, size_t first, size_t count,
                           double *out) {
    column_read(&data->columns[column], first, count, out);
}

const char *radial_column_text(const radial_dataset *data, size_t column, size_t row) {
    return column_text(&data->columns[column], row);
}
