/* A series as a table: each column is the series itself, seen from another row on. */
#include "data/dataset.h"
#include "kernels/tile.h"
#include "radial/series.h"
#include "series/lags.h"

#include <math.h>
#include <string.h>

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
    if (found == 0 && series->roles[RADIAL_TARGET].count)
        return fail(ctx, RADIAL_INVALID,
                    "the target '%.100s' holds text: name a column of numbers with 'target'",
                    role_column(series, RADIAL_TARGET, 0)->name);
    if (found != 1)
        return fail(ctx, RADIAL_INVALID,
                    "the series has %zu columns of numbers: name one with 'target'", found);
    return RADIAL_OK;
}

radial_status check_lag_list(radial_context *ctx, const struct lag_list *list) {
    if (list->count < 1 || list->count > RADIAL_MAX_INPUTS)
        return fail(ctx, RADIAL_INVALID, "column '%.100s' must have from 1 to %d lags, not %zu",
                    list->column->name, RADIAL_MAX_INPUTS, list->count);
    for (size_t i = 0; i < list->count; i++)
        for (size_t j = 0; j < i; j++)
            if (list->lags[i] == list->lags[j])
                return fail(ctx, RADIAL_INVALID, "lag %zu of column '%.100s' is given twice",
                            list->lags[i], list->column->name);
    return RADIAL_OK;
}

static radial_status list_lags(radial_context *ctx, const radial_dataset *series, size_t target,
                               const radial_lags *given, struct lag_list *out) {
    size_t source = target;
    if (given->column)
        TRY(dataset_find(ctx, series, given->column, &source));
    *out = (struct lag_list){&series->columns[source], given->lags, given->lags ? given->count : 0};
    return given->lags ? check_lag_list(ctx, out) : RADIAL_OK;
}

size_t longest_lag(const struct lag_list *lists, size_t count) {
    size_t longest = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < lists[i].count; j++)
            longest = max_size(longest, lists[i].lags[j]);
    return longest;
}

/* A row weighs what the series says at the time of its target. */
radial_dataset *tabulate_lags(radial_context *ctx, const radial_dataset *series, size_t target,
                              size_t horizon, const struct lag_list *lists, size_t list_count) {
    size_t now = longest_lag(lists, list_count);
    size_t weighted = series->roles[RADIAL_WEIGHTS].count;
    size_t count = 0;
    for (size_t i = 0; i < list_count; i++)
        count += lists[i].count + lists[i].same_step;
    struct column *columns = SCRATCH(ctx, struct column, count + 2);
    if (!columns)
        return NULL;
    for (size_t i = 0, next = 0; i < list_count; i++) {
        if (lists[i].same_step)
            columns[next++] = shifted(ctx, lists[i].column, now, (ptrdiff_t)horizon);
        for (size_t j = 0; j < lists[i].count; j++)
            columns[next++] = shifted(ctx, lists[i].column, now, -(ptrdiff_t)lists[i].lags[j]);
    }
    columns[count] = shifted(ctx, &series->columns[target], now, (ptrdiff_t)horizon);
    if (weighted)
        columns[count + 1] = column_from(*role_column(series, RADIAL_WEIGHTS, 0), now + horizon);
    radial_dataset *table =
        dataset_new(ctx, series->rows - now - horizon, columns, count + 1 + weighted);
    for (size_t i = 0; table && i <= weighted; i++)
        dataset_set_role(table, count + i, i ? RADIAL_WEIGHTS : RADIAL_TARGET);
    return table;
}

/* Marks the rows of the table that read a missing value of the column, at any of these lags. */
static void mark_incomplete(const struct lag_list *list, size_t rows, size_t now, size_t table_rows,
                            bool *incomplete) {
    double cells[TILE_ROWS];
    for (size_t first = 0; first < rows; first += TILE_ROWS) {
        size_t count = min_size(TILE_ROWS, rows - first);
        column_read(list->column, first, count, cells);
        for (size_t t = 0; t < count; t++)
            for (size_t j = 0; isnan(cells[t]) && j < list->count; j++) {
                size_t row = first + t + list->lags[j] - now; /* wraps round if too early */
                if (row < table_rows)
                    incomplete[row] = true;
            }
    }
}

/* A filled-in lag would teach a network dynamics that the series does not have. */
static radial_status drop_incomplete(radial_context *ctx, const radial_dataset *series,
                                     size_t target, size_t horizon, const struct lag_list *lists,
                                     size_t list_count, radial_dataset **table) {
    size_t rows = (*table)->rows;
    size_t now = longest_lag(lists, list_count);
    bool *incomplete = SCRATCH(ctx, bool, rows);
    TRY(ctx->status);
    for (size_t i = 0; i < list_count; i++)
        mark_incomplete(&lists[i], series->rows, now, rows, incomplete);
    mark_incomplete(&(struct lag_list){&series->columns[target], (size_t[]){0}, 1}, series->rows,
                    now + horizon, rows, incomplete);
    if (!memchr(incomplete, true, rows))
        return RADIAL_OK;
    size_t *kept = pool_raw(ctx, &ctx->scratch, rows, sizeof *kept);
    size_t count = 0;
    TRY(ctx->status);
    for (size_t t = 0; t < rows; t++)
        if (!incomplete[t])
            kept[count++] = t;
    if (count == 0)
        return fail(
            ctx, RADIAL_INVALID,
            "the series has so many missing values that no row has all its lags and its target");
    *table = dataset_select(ctx, *table, kept, count);
    return ctx->status;
}

static radial_status lagged(radial_context *ctx, const radial_dataset *series, radial_lag_options o,
                            radial_dataset **out) {
    size_t target = 0;
    size_t horizon = max_size(o.horizon, 1);
    bool given = o.inputs && o.input_count > 0;
    size_t count = given ? o.input_count : 1;
    struct lag_list *lists = SCRATCH(ctx, struct lag_list, count);
    TRY(ctx->status);
    TRY(find_target(ctx, series, o.target, &target));
    bool chooses = false;
    for (size_t i = 0; i < count; i++) {
        TRY(list_lags(ctx, series, target, given ? &o.inputs[i] : &(radial_lags){0}, &lists[i]));
        chooses |= !lists[i].lags;
    }
    size_t longest = longest_lag(lists, count);
    if (longest >= series->rows || horizon >= series->rows - longest)
        return fail(ctx, RADIAL_INVALID,
                    "a series of %zu rows is too short for lag %zu and horizon %zu", series->rows,
                    longest, horizon);
    if (chooses)
        TRY(choose_lags(ctx, &series->columns[target], series->rows, horizon, lists, count));
    *out = tabulate_lags(ctx, series, target, horizon, lists, count);
    TRY(ctx->status);
    return drop_incomplete(ctx, series, target, horizon, lists, count, out);
}

radial_status radial_dataset_lagged(radial_context *ctx, const radial_dataset *series,
                                    const radial_lag_options *options, radial_dataset **out) {
    return CALL_MAKING(ctx, out,
                       lagged(ctx, series, options ? *options : (radial_lag_options){0}, out));
}
