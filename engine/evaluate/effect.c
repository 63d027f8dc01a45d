/* Partial dependence: effect(v) = the weighted mean over the rows of f(row with the column at v).
 * Each v is a cell of the column, so numbers, levels and dates all go the same way. */
#include "core/options.h"
#include "core/sort.h"
#include "evaluate/probe.h"

enum {
    USUAL_ROWS = 1024,       /* the mean is then within 3% of the predictions' deviation */
    MOST_SURVEYED = 1 << 16, /* rows in which the values are looked for */
    MOST_POINTS = 32,        /* of a curve */
    MOST_LEVELS = 100,
    TRIMMED_PART = 200 /* of the rows, at each end of a curve, so that strays do not stretch it */
};

/* Replaces sorted rows by one for each value, with minus its count as the key. Gives how many. */
static size_t keep_distinct(struct keyed *rows, size_t count) {
    size_t distinct = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && rows[end].key == rows[first].key)
            end++;
        rows[distinct++] = (struct keyed){-(double)(end - first), .index = rows[first].index};
    }
    return distinct;
}

/* Narrows the column to the values to try: the commonest levels, or numbers or dates at even
 * steps through the distinct ones, which spends no points on a value that most rows share. */
static radial_status choose_values(radial_context *ctx, struct column *column, size_t rows,
                                   size_t *count) {
    double *keys = NULL;
    bool is_ordered = false;
    struct keyed *sorted = SCRATCH(ctx, struct keyed, rows);
    TRY(rows_keys(ctx, column, rows, &keys, &is_ordered));
    size_t present = 0;
    for (size_t t = 0; t < rows; t++)
        if (isfinite(keys[t]))
            sorted[present++] = (struct keyed){keys[t], .index = t};
    if (present == 0)
        return fail(ctx, RADIAL_INVALID, "column '%.100s' has no values", column->name);
    TRY(sort_keyed(ctx, sorted, present));
    size_t distinct = keep_distinct(sorted, present);
    if (!is_ordered)
        TRY(sort_keyed(ctx, sorted, distinct));
    if (is_ordered && distinct > MOST_POINTS) {
        size_t trimmed = min_size(present / TRIMMED_PART, (distinct - MOST_POINTS) / 2);
        for (size_t left = trimmed; (size_t)-sorted->key <= left; sorted++, distinct--)
            left -= (size_t)-sorted->key;
        for (size_t left = trimmed; (size_t)-sorted[distinct - 1].key <= left; distinct--)
            left -= (size_t)-sorted[distinct - 1].key;
    }
    size_t chosen[MOST_LEVELS];
    *count = min_size(distinct, is_ordered ? MOST_POINTS : MOST_LEVELS);
    for (size_t i = 0; i < *count; i++)
        chosen[i] = sorted[is_ordered && i > 0 ? i * (distinct - 1) / (*count - 1) : i].index;
    return columns_select(ctx, column, 1, chosen, *count);
}

/* The place in the data of the input that the network, or else the data, calls `name`. */
static radial_status find_input(radial_context *ctx, const struct probe *probe, const char *name,
                                size_t *place) {
    size_t count = 0;
    const radial_field *fields = radial_rbf_inputs(probe->net, &count);
    for (size_t i = 0; i < count; i++) {
        *place = probe->places[i];
        if (*place != UNUSED_INPUT && strcmp(probe->data->columns[*place].name, name) == 0)
            return RADIAL_OK;
    }
    size_t input = 0;
    TRY(choose(ctx, "input", name, &fields->name, count, sizeof *fields, &input));
    *place = probe->places[input];
    return *place == UNUSED_INPUT ? dataset_find(ctx, probe->data, name, place) : RADIAL_OK;
}

/* Columns for the outputs, named as by predict or probabilities, after the one of the values. */
static radial_status name_outputs(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, struct column *columns, size_t count,
                                  double **cells) {
    const radial_field *target = first_target(net);
    const radial_dataset *row = dataset_slice(ctx, data, 0, 1);
    radial_dataset *answer = NULL;
    NESTED(ctx, (target->level_count ? radial_rbf_probabilities : radial_rbf_predict)(ctx, net, row,
                                                                                      &answer));
    TRY(release_later(ctx, answer));
    for (size_t o = 0; o < answer->count; o++) {
        const char *name = answer->columns[o].name;
        if (strcmp(name, columns[0].name) == 0)
            name = pool_format(ctx, &ctx->scratch, "%s=%s", target->name, name);
        cells[o] = column_new(ctx, name, RADIAL_FLOAT64, count, &columns[o + 1]);
    }
    return ctx->status;
}

static radial_status effect(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                            const char *name, radial_explain_options options,
                            radial_dataset **out) {
    struct probe probe;
    size_t place = 0;
    size_t count = 0;
    TRY(options_check(ctx, radial_explain_option_table, &options));
    const radial_dataset *surveyed = rows_sample(ctx, data, MOST_SURVEYED, options.seed);
    data = rows_sample(ctx, data, options.rows ? options.rows : USUAL_ROWS, options.seed);
    TRY(ctx->status);
    TRY(probe_open(ctx, net, data, &probe));
    struct column *columns = SCRATCH(ctx, struct column, 1 + probe.outputs);
    double **means = SCRATCH(ctx, double *, probe.outputs);
    size_t *same = SCRATCH(ctx, size_t, data->rows);
    TRY(ctx->status);
    TRY(find_input(ctx, &probe, name, &place));
    columns[0] = surveyed->columns[place];
    TRY(choose_values(ctx, &columns[0], surveyed->rows, &count));
    TRY(name_outputs(ctx, net, data, columns, count, means));
    for (size_t value = 0; value < count; value++) {
        for (size_t t = 0; t < data->rows; t++)
            same[t] = value;
        TRY(probe_predict(ctx, &probe, place, columns[0], same));
        for (size_t o = 0; o < probe.outputs; o++) {
            double sum = 0;
            for (size_t t = 0; t < data->rows; t++)
                sum += probe.weights[t] * probe.predictions[t * probe.outputs + o];
            means[o][value] = sum;
        }
    }
    *out = dataset_new(ctx, count, columns, 1 + probe.outputs);
    return ctx->status;
}

radial_status radial_rbf_effect(radial_context *ctx, const radial_rbf *net,
                                const radial_dataset *data, const char *column,
                                const radial_explain_options *options, radial_dataset **out) {
    radial_explain_options chosen = options ? *options : radial_explain_defaults();
    return CALL_MAKING(ctx, out, effect(ctx, net, data, column, chosen, out));
}
