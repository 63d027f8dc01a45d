/* A series as a table: each column is the series itself, seen from another row on. */
#include "data/dataset.h"

static struct column shifted(radial_context *ctx, const struct column *series, size_t now,
                             ptrdiff_t offset) {
    struct column column = column_from(*series, (size_t)((ptrdiff_t)now + offset));
    column.name = offset ? pool_format(ctx, &ctx->scratch, "%s(t%+td)", series->name, offset)
                         : pool_format(ctx, &ctx->scratch, "%s(t)", series->name);
    column.series = series->name;
    column.offset = offset;
    return column;
}

static radial_status find_target(radial_context *ctx, const radial_dataset *series,
                                 const char *name, size_t *target) {
    if (name)
        return dataset_find(ctx, series, name, target);
    const struct role *role =
        &series->roles[series->roles[RADIAL_TARGET].count ? RADIAL_TARGET : RADIAL_INPUT];
    size_t found = 0;
    for (size_t i = 0; i < role->count; i++)
        if (series->columns[role->columns[i]].type != RADIAL_TEXT) {
            *target = role->columns[i];
            found++;
        }
    return found == 1
               ? RADIAL_OK
               : fail(ctx, RADIAL_INVALID,
                      "the series has %zu columns of numbers: name one with 'target'", found);
}

static radial_status lagged(radial_context *ctx, const radial_dataset *series, radial_lag_options o,
                            radial_dataset **out) {
    size_t target = 0;
    size_t count = 0;
    size_t longest = 0;
    size_t horizon = max_size(o.horizon, 1);
    TRY(find_target(ctx, series, o.target, &target));
    for (size_t i = 0; i < o.input_count; i++)
        for (size_t j = 0; j < o.inputs[i].count; j++, count++)
            longest = max_size(longest, o.inputs[i].lags[j]);
    if (longest >= series->rows || horizon >= series->rows - longest)
        return fail(ctx, RADIAL_INVALID,
                    "a series of %zu rows is too short for lag %zu and horizon %zu", series->rows,
                    longest, horizon);
    struct column *columns = SCRATCH(ctx, struct column, count + 1);
    TRY(ctx->status);
    for (size_t i = 0, next = 0; i < o.input_count; i++) {
        size_t source = target;
        if (o.inputs[i].column)
            TRY(dataset_find(ctx, series, o.inputs[i].column, &source));
        for (size_t j = 0; j < o.inputs[i].count; j++)
            columns[next++] =
                shifted(ctx, &series->columns[source], longest, -(ptrdiff_t)o.inputs[i].lags[j]);
    }
    columns[count] = shifted(ctx, &series->columns[target], longest, (ptrdiff_t)horizon);
    *out = dataset_new(ctx, series->rows - longest - horizon, columns, count + 1);
    if (*out)
        dataset_set_role(*out, count, RADIAL_TARGET);
    return ctx->status;
}

radial_status radial_dataset_lagged(radial_context *ctx, const radial_dataset *series,
                                    const radial_lag_options *options, radial_dataset **out) {
    return CALL_MAKING(ctx, out,
                       lagged(ctx, series, options ? *options : (radial_lag_options){0}, out));
}
