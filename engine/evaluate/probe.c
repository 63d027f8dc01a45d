#include "evaluate/probe.h"

#include "features/schema.h"

/* Gathering a sample's scattered cells from a wide table takes longer than predicting from them. */
static radial_status gather(radial_context *ctx, struct column *column, size_t rows) {
    struct column scattered = *column;
    double *cells = column_new(ctx, scattered.name, RADIAL_FLOAT64, rows, column);
    if (cells)
        column_read(&scattered, 0, rows, cells);
    return ctx->status;
}

radial_status probe_open(radial_context *ctx, const radial_rbf *net, const radial_dataset *sample,
                         struct probe *out) {
    struct schema inputs = {0};
    inputs.fields = (radial_field *)radial_rbf_inputs(net, &inputs.count);
    size_t rows = sample->rows;
    size_t outputs = output_count(net);
    *out = (struct probe){net,
                          sample,
                          SCRATCH(ctx, size_t, inputs.count),
                          SCRATCH(ctx, double, rows),
                          outputs,
                          SCRATCH(ctx, double, rows *outputs)};
    const struct column **matched = SCRATCH(ctx, const struct column *, inputs.count);
    struct column *columns =
        pool_copy(ctx, &ctx->scratch, sample->columns, sample->count, sizeof *columns);
    struct view weighed;
    TRY(ctx->status);
    TRY(rows_weigh(ctx, sample, &weighed));
    rows_weights(&weighed, 0, rows, out->weights);
    for (size_t t = 0; t < rows; t++)
        out->weights[t] /= weighed.weight;
    TRY(schema_match(ctx, inputs, sample, RADIAL_INPUT, matched));
    for (size_t i = 0; i < inputs.count; i++) {
        const radial_field *field = &inputs.fields[i];
        out->places[i] = matched[i] ? (size_t)(matched[i] - sample->columns) : UNUSED_INPUT;
        bool is_quantity = !field->level_count && !field->is_date;
        if (matched[i] && matched[i]->rows && matched[i]->type != RADIAL_TEXT && is_quantity)
            TRY(gather(ctx, &columns[out->places[i]], rows));
    }
    out->data = dataset_like(ctx, sample, rows, columns, sample->count);
    return ctx->status;
}

radial_status probe_predict(radial_context *ctx, const struct probe *probe, size_t place,
                            struct column cells, const size_t *picks) {
    const radial_dataset *data = probe->data;
    struct pool mark = ctx->scratch;
    struct column *columns =
        pool_copy(ctx, &ctx->scratch, data->columns, data->count, sizeof *columns);
    TRY(ctx->status);
    columns[place] = cells;
    TRY(columns_select(ctx, &columns[place], 1, picks, data->rows));
    data = dataset_like(ctx, data, data->rows, columns, data->count);
    NESTED(ctx, radial_rbf_predict_into(ctx, probe->net, data, probe->predictions));
    pool_rewind(&ctx->scratch, mark);
    return ctx->status;
}
