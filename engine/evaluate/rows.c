#include "evaluate/rows.h"

#include "features/dates.h"

const radial_dataset *rows_sample(radial_context *ctx, const radial_dataset *data, size_t most,
                                  uint64_t seed) {
    if (data->rows <= most)
        return ctx->status == RADIAL_OK ? data : NULL;
    size_t *rows = SCRATCH(ctx, size_t, most);
    if (!rows)
        return NULL;
    for (size_t run = 0; run < most; run++)
        rows[run] = sampled_row(data->rows, most, run, seed);
    return dataset_select(ctx, data, rows, most);
}

radial_status rows_weigh(radial_context *ctx, const radial_dataset *data, struct view *out) {
    if (data->rows == 0)
        return fail(ctx, RADIAL_INVALID, "the dataset is empty: it has no rows");
    TRY(view_new(ctx, data->rows, 0, 0, out));
    return view_weigh(ctx, data, out);
}

void rows_weights(const struct view *weighed, size_t first, size_t count, double *out) {
    if (weighed->weights)
        column_read(weighed->weights, first, count, out);
    for (size_t t = 0; t < count; t++)
        out[t] = weighed->weights ? out[t] * weighed->weight_scale : 1;
}

radial_status rows_keys(radial_context *ctx, const struct column *column, size_t rows,
                        double **keys, bool *is_ordered) {
    struct dates dates = {0};
    *keys = SCRATCH(ctx, double, rows);
    TRY(ctx->status);
    if (column->type == RADIAL_TEXT)
        TRY(dates_read(ctx, column, rows, &dates));
    column_read(column, 0, rows, *keys);
    for (size_t t = 0; dates.column && t < rows; t++)
        (*keys)[t] = date_at(&dates, t);
    *is_ordered = column->type != RADIAL_TEXT || dates.column;
    return RADIAL_OK;
}
