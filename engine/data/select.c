/* Datasets that share some of another's rows. */
#include "core/random.h"
#include "data/dataset.h"

static struct column *copy_columns(radial_context *ctx, const radial_dataset *data) {
    return pool_copy(ctx, &ctx->scratch, data->columns, data->count, sizeof *data->columns);
}

radial_dataset *dataset_slice(radial_context *ctx, const radial_dataset *data, size_t first,
                              size_t count) {
    struct column *columns = copy_columns(ctx, data);
    for (size_t i = 0; columns && i < data->count; i++)
        columns[i] = column_from(columns[i], first);
    return dataset_like(ctx, data, count, columns, data->count);
}

static radial_status compose(radial_context *ctx, const size_t *rows, size_t count,
                             struct column *column) {
    struct object *selection = object_new(ctx, sizeof *selection);
    size_t *composed = selection ? pool_raw(ctx, &selection->pool, count, sizeof *composed) : NULL;
    TRY(ctx->status);
    for (size_t t = 0; t < count; t++)
        composed[t] = column->rows ? column->rows[rows[t]] : rows[t];
    column->rows = composed;
    column->selection = selection;
    return RADIAL_OK;
}

radial_status columns_select(radial_context *ctx, struct column *columns, size_t width,
                             const size_t *rows, size_t count) {
    const size_t *previous = NULL; /* the list that the column before had */
    for (size_t i = 0; i < width && ctx->status == RADIAL_OK; i++) {
        if (i > 0 && columns[i].rows == previous) {
            columns[i].rows = columns[i - 1].rows;
            columns[i].selection = columns[i - 1].selection;
        } else {
            previous = columns[i].rows;
            compose(ctx, rows, count, &columns[i]);
        }
    }
    return ctx->status;
}

radial_dataset *dataset_select(radial_context *ctx, const radial_dataset *data, const size_t *rows,
                               size_t count) {
    struct column *columns = copy_columns(ctx, data);
    columns_select(ctx, columns, data->count, rows, count);
    return dataset_like(ctx, data, count, columns, data->count);
}

static radial_status fail_no_row(radial_context *ctx, const radial_dataset *data, size_t row) {
    return fail(ctx, RADIAL_INVALID, "there is no row %zu: the dataset has %zu", row + 1,
                data->rows);
}

static radial_status slice(radial_context *ctx, const radial_dataset *data, size_t first,
                           size_t count, radial_dataset **out) {
    if (first > data->rows || count > data->rows - first)
        return fail_no_row(ctx, data, max_size(first, first + count - 1));
    *out = dataset_slice(ctx, data, first, count);
    return ctx->status;
}

static radial_status pick(radial_context *ctx, const radial_dataset *data, const size_t *rows,
                          size_t count, radial_dataset **out) {
    for (size_t t = 0; t < count; t++)
        if (rows[t] >= data->rows)
            return fail_no_row(ctx, data, rows[t]);
    *out = dataset_select(ctx, data, rows, count);
    return ctx->status;
}

static radial_status shuffle(radial_context *ctx, const radial_dataset *data, uint64_t seed,
                             radial_dataset **out) {
    size_t *order = pool_raw(ctx, &ctx->scratch, data->rows, sizeof *order);
    TRY(ctx->status);
    struct random random = random_stream(seed, 0);
    random_order(&random, order, data->rows);
    *out = dataset_select(ctx, data, order, data->rows);
    return ctx->status;
}

static radial_status fold(radial_context *ctx, const radial_dataset *data, size_t index,
                          size_t count, radial_dataset **train, radial_dataset **test) {
    size_t n = data->rows;
    if (count < 2 || count > n)
        return fail(ctx, RADIAL_INVALID, "cannot make %zu folds of %zu rows", count, n);
    if (index >= count)
        return fail(ctx, RADIAL_INVALID, "there is no fold %zu of %zu", index + 1, count);
    size_t first = index * (n / count) + min_size(index, n % count);
    size_t held = n / count + (index < n % count);
    size_t *others = pool_raw(ctx, &ctx->scratch, n - held, sizeof *others);
    TRY(ctx->status);
    for (size_t t = 0; t < n - held; t++)
        others[t] = t < first ? t : t + held;
    *train = dataset_select(ctx, data, others, n - held);
    *test = dataset_slice(ctx, data, first, held);
    *test = call_keep(ctx, *test);
    return ctx->status;
}

radial_status radial_dataset_slice(radial_context *ctx, const radial_dataset *data, size_t first,
                                   size_t count, radial_dataset **out) {
    return CALL_MAKING(ctx, out, slice(ctx, data, first, count, out));
}

radial_status radial_dataset_rows(radial_context *ctx, const radial_dataset *data,
                                  const size_t *rows, size_t count, radial_dataset **out) {
    return CALL_MAKING(ctx, out, pick(ctx, data, rows, count, out));
}

radial_status radial_dataset_shuffle(radial_context *ctx, const radial_dataset *data, uint64_t seed,
                                     radial_dataset **out) {
    return CALL_MAKING(ctx, out, shuffle(ctx, data, seed, out));
}

radial_status radial_dataset_fold(radial_context *ctx, const radial_dataset *data, size_t index,
                                  size_t count, radial_dataset **train, radial_dataset **test) {
    *test = NULL;
    return CALL_MAKING(ctx, train, fold(ctx, data, index, count, train, test));
}
