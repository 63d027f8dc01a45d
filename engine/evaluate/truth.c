#include "evaluate/truth.h"

#include "features/levels.h"
#include "features/schema.h"

/* 16 MB. The scores of classes pass over the rows twice, and predict once if they fit in this. */
enum { BATCH_CELLS = 1 << 21 };

static radial_status index_texts(radial_context *ctx, struct truth *truth) {
    const struct dictionary *texts = truth->columns[0]->levels;
    truth->class_of_text = SCRATCH(ctx, double, texts->count);
    for (size_t code = 0; truth->class_of_text && code < texts->count; code++)
        truth->class_of_text[code] = level_find(truth->fields, texts->texts[code]);
    return ctx->status;
}

radial_status truth_open(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                         struct truth *out) {
    *out = (struct truth){0};
    out->fields = radial_rbf_targets(net, &out->targets);
    out->classes = out->fields->level_count;
    out->columns = SCRATCH(ctx, const struct column *, out->targets);
    TRY(rows_weigh(ctx, data, &out->weighed));
    struct schema targets = {(radial_field *)out->fields, out->targets};
    TRY(schema_match(ctx, targets, data, RADIAL_TARGET, out->columns));
    return out->classes && out->columns[0]->type == RADIAL_TEXT ? index_texts(ctx, out) : RADIAL_OK;
}

/* A class that the network does not know is UNSEEN. */
static radial_status read_cells(radial_context *ctx, const struct truth *truth, size_t target,
                                size_t first, size_t count, double *out) {
    struct pool mark = ctx->scratch;
    column_read(truth->columns[target], first, count, out);
    for (size_t t = 0; truth->class_of_text && t < count; t++)
        out[t] = isnan(out[t]) ? NAN : truth->class_of_text[(size_t)out[t]];
    if (truth->classes && !truth->class_of_text)
        TRY(levels_of_numbers(ctx, truth->fields, count, out));
    pool_rewind(&ctx->scratch, mark);
    return check_cancelled(ctx);
}

static radial_status fail_cell(radial_context *ctx, const struct truth *truth,
                               const struct column *column, size_t row) {
    const char *text = column_text(column, row);
    if (!text && !truth->classes)
        return fail_infinite(ctx, column->name, row);
    text = text ? text : pool_format(ctx, &ctx->scratch, "%g", column_number(column, row));
    TRY(ctx->status);
    return fail(ctx, RADIAL_INVALID,
                truth->classes
                    ? "row %zu, column '%.100s': the class '%.100s' was not seen in training"
                    : "row %zu, column '%.100s': expected a number, not the text '%.100s'",
                row + 1, column->name, text);
}

radial_status truth_read(radial_context *ctx, const struct truth *truth, size_t target,
                         size_t first, struct known *out) {
    const struct column *column = truth->columns[target];
    bool is_text = column->type == RADIAL_TEXT;
    out->count = min_size(TILE_ROWS, truth->weighed.rows - first);
    TRY(read_cells(ctx, truth, target, first, out->count, out->values));
    rows_weights(&truth->weighed, first, out->count, out->weights);
    for (size_t t = 0; t < out->count; t++) {
        double value = out->values[t];
        if (isnan(value))
            out->values[t] = out->weights[t] = 0;
        else if (truth->classes ? value == UNSEEN : is_text || isinf(value))
            return fail_cell(ctx, truth, column, first + t);
    }
    return RADIAL_OK;
}

radial_status fail_no_target(radial_context *ctx, const struct truth *truth, size_t target) {
    return fail(ctx, RADIAL_INVALID, "no row has a value of the target '%.100s'",
                truth->columns[target]->name);
}

radial_status predictions_open(radial_context *ctx, const radial_rbf *net,
                               const radial_dataset *data, struct predictions *out) {
    size_t outputs = output_count(net);
    size_t rows = round_up(BATCH_CELLS / outputs + 1, TILE_ROWS);
    double *batch =
        pool_raw(ctx, &ctx->scratch, min_size(rows, data->rows) * outputs, sizeof *batch);
    *out = (struct predictions){net, data, outputs, rows, SIZE_MAX, batch};
    return ctx->status;
}

const double *predictions_at(radial_context *ctx, struct predictions *p, size_t row) {
    size_t first = row - row % p->batch_rows;
    if (first != p->first) {
        struct pool mark = ctx->scratch;
        size_t count = min_size(p->batch_rows, p->data->rows - first);
        const radial_dataset *rows =
            count < p->data->rows ? dataset_slice(ctx, p->data, first, count) : p->data;
        NESTED(ctx, radial_rbf_predict_into(ctx, p->net, rows, p->batch));
        if (ctx->status == RADIAL_INVALID && first > 0)
            fail_within(ctx, "counting from row %zu", first + 1);
        pool_rewind(&ctx->scratch, mark);
        p->first = first;
    }
    return ctx->status == RADIAL_OK ? p->batch + (row - first) * p->outputs : NULL;
}

static radial_status scorable(radial_context *ctx, const radial_rbf *net,
                              const radial_dataset *data, radial_dataset **out) {
    struct truth truth;
    TRY(truth_open(ctx, net, data, &truth));
    *out = (radial_dataset *)data;
    if (truth.classes == 0)
        return RADIAL_OK;
    double *classes = SCRATCH(ctx, double, data->rows);
    size_t *rows = SCRATCH(ctx, size_t, data->rows);
    size_t count = 0;
    TRY(ctx->status);
    TRY(read_cells(ctx, &truth, 0, 0, data->rows, classes));
    for (size_t t = 0; t < data->rows; t++)
        if (classes[t] != UNSEEN)
            rows[count++] = t;
    if (count < data->rows)
        *out = dataset_select(ctx, data, rows, count);
    return ctx->status;
}

radial_status radial_rbf_scorable(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, radial_dataset **out) {
    return CALL_MAKING(ctx, out, scorable(ctx, net, data, out));
}
