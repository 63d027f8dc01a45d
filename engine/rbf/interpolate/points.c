#include "rbf/interpolate/points.h"

#include "features/gross.h"
#include "rbf/typos.h"

#include <string.h>

/* Marks the rows in which the column has that value, or none if it is NaN. */
static radial_status skip_cells(struct fit *fit, const struct column *column, size_t rows,
                                double value, bool **skipped) {
    size_t count = 0, first = 0;
    *skipped = *skipped ? *skipped : SCRATCH(fit->ctx, bool, rows);
    TRY(fit->ctx->status);
    for (size_t t = 0; t < rows; t++) {
        double cell = column_number(column, t);
        if (isnan(value) ? isnan(cell) : cell == value)
            (*skipped)[t] = true, first = count++ ? first : t;
    }
    const char *were = count > 1 ? "rows were" : "row was";
    if (isnan(value))
        fit_note(fit, "no_place", column->name, "%zu %s skipped for lack of '%.100s'", count, were,
                 column->name);
    else
        fit_note(fit, "target_typo", column->name,
                 "%s is taken to mean \"no data\", so %zu %s skipped",
                 cell_place(fit->ctx, column, first), count, were);
    return fit->ctx->status;
}

/* A mean in place of a coordinate would put the row's value where it does not belong. But where
 * most rows would go, the table is no map, and they are filled in as for any network. */
static radial_status skip_unplaced(struct fit *fit, const radial_dataset *data, bool **skipped) {
    size_t inputs = data->roles[RADIAL_INPUT].count, total = 0;
    size_t *missing = SCRATCH(fit->ctx, size_t, inputs);
    TRY(fit->ctx->status);
    for (size_t a = 0; a < inputs; a++) {
        const struct column *input = role_column(data, RADIAL_INPUT, a);
        for (size_t t = 0; t < data->rows && input->type != RADIAL_TEXT; t++)
            missing[a] += isnan(column_number(input, t)) != 0;
        missing[a] = missing[a] < data->rows ? missing[a] : 0; /* an empty column is left out */
        total += missing[a];
    }
    for (size_t a = 0; a < inputs && 2 * total <= data->rows; a++)
        if (missing[a])
            TRY(skip_cells(fit, role_column(data, RADIAL_INPUT, a), data->rows, NAN, skipped));
    return RADIAL_OK;
}

radial_status keep_usable_points(struct rbf_job *job, const radial_dataset *data,
                                 const radial_dataset **out) {
    struct fit *fit = &job->fit;
    const char *task = job->options.task;
    bool is_robust = isnan(job->options.ridge) && !(task && strcmp(task, "classify") == 0);
    bool *skipped = NULL;
    TRY(skip_unplaced(fit, data, &skipped));
    for (size_t o = 0; o < data->roles[RADIAL_TARGET].count && is_robust; o++) {
        const struct column *target = role_column(data, RADIAL_TARGET, o);
        double code = target->type == RADIAL_TEXT ? NAN : find_missing_code(target, data->rows);
        if (!isnan(code))
            TRY(skip_cells(fit, target, data->rows, code, &skipped));
    }
    if (skipped) {
        size_t *kept = SCRATCH(fit->ctx, size_t, data->rows), count = 0;
        TRY(fit->ctx->status);
        for (size_t t = 0; t < data->rows; t++)
            if (!skipped[t])
                kept[count++] = t;
        data = dataset_select(fit->ctx, data, kept, count);
        TRY(fit->ctx->status);
    }
    *out = data;
    return is_robust ? skip_gross_targets(fit, data, out) : RADIAL_OK;
}
