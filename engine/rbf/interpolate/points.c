#include "rbf/interpolate/points.h"

#include "features/gross.h"
#include "kernels/tile.h"
#include "rbf/typos.h"

#include <string.h>

#define CODE_RANGES 2.0 /* between a code and the other values, in ranges of those */
#define FILL_FROM 1e30  /* grids of floats are filled with 1e37 or the largest one */

struct extent {
    double least, most;
    size_t missing;
};

/* Of the cells other than `except`. */
static struct extent extent_of(const struct column *column, size_t rows, double except) {
    struct extent e = {INFINITY, -INFINITY};
    for (size_t first = 0; first < rows; first += TILE_ROWS) {
        double cells[TILE_ROWS];
        size_t count = min_size(TILE_ROWS, rows - first);
        column_read(column, first, count, cells);
        for (size_t t = 0; t < count; t++) {
            e.missing += isnan(cells[t]) != 0;
            e.least = cells[t] < e.least && cells[t] != except ? cells[t] : e.least;
            e.most = cells[t] > e.most && cells[t] != except ? cells[t] : e.most;
        }
    }
    return e;
}

/* As survey and terrain files have them: -999, -999.25, 9999, -32768 and the like. */
static bool looks_like_a_code(double value) {
    double size = floor(fabs(value));
    return isfinite(size) && (size >= FILL_FROM || size == 32767 || size == 32768 ||
                              (size >= 999 && size + 1 == pow(10, round(log10(size)))));
}

/* Unlike a typo, a code may fill any share of the rows. NaN if there is none. */
static double find_code(const struct column *target, size_t rows) {
    struct extent all = extent_of(target, rows, NAN);
    for (int side = 0; side < 2; side++) {
        double code = side ? all.most : all.least;
        struct extent rest = looks_like_a_code(code) ? extent_of(target, rows, code) : all;
        double gap = side ? code - rest.most : rest.least - code;
        if (rest.most > rest.least && gap > CODE_RANGES * (rest.most - rest.least))
            return code;
    }
    return NAN;
}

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
        missing[a] = input->type == RADIAL_TEXT ? 0 : extent_of(input, data->rows, NAN).missing;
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
        double code = target->type == RADIAL_TEXT ? NAN : find_code(target, data->rows);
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
