/* Many rows ahead: each forecast is fed back as the past of the later ones. */
#include "core/options.h"
#include "radial/series.h"
#include "rbf/model.h"

#include <string.h>

/* Rows are counted from the start of the series, on into the future. */
struct source {
    size_t back; /* from the row that is forecast */
    bool is_own; /* the target's own past */
    struct feature known, future;
};

struct forecasting {
    radial_context *ctx;
    const radial_rbf *net;
    const radial_dataset *series, *future;
    size_t steps;
    struct source *sources; /* for each of the network's numeric inputs */
    size_t reach, own_reach;
    const struct column *own;
};

/* Only a series of a single column may go by position. */
static radial_status find_features(radial_context *ctx, radial_field field,
                                   const radial_dataset *data, bool is_own,
                                   struct feature *features) {
    size_t column = 0;
    field.name = field.series;
    if (!is_own || data->count > 1)
        TRY(dataset_find(ctx, data, field.name, &column));
    return schema_features(ctx, (struct schema){&field, 1}, data, RADIAL_INPUT, features);
}

static radial_status add_sources(struct forecasting *f, const radial_field *field,
                                 struct source *sources) {
    radial_context *ctx = f->ctx;
    const radial_field *target = f->net->targets.fields;
    if (!field->series || field->offset >= target->offset)
        return fail(ctx, RADIAL_INVALID, "cannot forecast: the input '%.100s' is not %s",
                    field->name, field->series ? "earlier than the target" : "a lagged column");
    size_t back = (size_t)(target->offset - field->offset);
    size_t width = field_width(field);
    bool is_own = strcmp(field->series, target->series) == 0;
    struct feature *features = SCRATCH(ctx, struct feature, 2 * width);
    TRY(ctx->status);
    if (find_features(ctx, *field, f->series, is_own, features) != RADIAL_OK)
        return fail_within(ctx, "the series");
    if (!is_own && f->steps > back) {
        if (!f->future || f->future->rows < f->steps - back)
            return fail(
                ctx, RADIAL_INVALID,
                "%zu steps need the next %zu rows of '%.100s' in option 'future', which has %zu",
                f->steps, f->steps - back, field->series, f->future ? f->future->rows : 0);
        if (find_features(ctx, *field, f->future, false, features + width) != RADIAL_OK)
            return fail_within(ctx, "option 'future'");
    }
    for (size_t i = 0; i < width; i++)
        sources[i] = (struct source){back, is_own, features[i], features[width + i]};
    f->reach = max_size(f->reach, back);
    f->own_reach = is_own ? max_size(f->own_reach, back) : f->own_reach;
    f->own = is_own ? features->column : f->own;
    return RADIAL_OK;
}

static radial_status prepare(struct forecasting *f) {
    const radial_rbf *net = f->net;
    if (net->targets.count != 1 || !net->targets.fields[0].series || rbf_classifies(net))
        return fail(f->ctx, RADIAL_INVALID,
                    "only a network fitted to series:lagged{ ... }, with one target of numbers, "
                    "can forecast");
    f->sources = SCRATCH(f->ctx, struct source, net->network.d);
    TRY(f->ctx->status);
    for (size_t i = 0, a = 0; i < net->inputs.count; a += field_width(&net->inputs.fields[i++]))
        if (!net->inputs.fields[i].ignored)
            TRY(add_sources(f, &net->inputs.fields[i], f->sources + a));
    if (f->series->rows < f->reach)
        return fail(f->ctx, RADIAL_INVALID,
                    "the series has %zu rows, but the network looks %zu back", f->series->rows,
                    f->reach);
    return RADIAL_OK;
}

/* Gaps in the recent past are forecast too, from the latest stretch that has none. */
static size_t first_needed(const struct forecasting *f) {
    size_t first = f->series->rows;
    for (size_t present = 0; present < f->own_reach && first > 0;)
        present = isnan(column_number(f->own, --first)) ? 0 : present + 1;
    return first;
}

static double outside_input(const struct forecasting *f, const struct source *source, size_t row) {
    size_t known = f->series->rows;
    const struct feature *feature = row < known ? &source->known : &source->future;
    double cell = column_number(feature->column, row < known ? row : row - known);
    return feature->indicator && !isnan(cell) ? cell == feature->level : cell;
}

static radial_status forecast(struct forecasting *f, radial_dataset **out) {
    radial_context *ctx = f->ctx;
    if (f->steps < 1 || (double)f->steps > MAX_COUNT)
        return fail(ctx, RADIAL_INVALID, "the number of steps must be from 1 to %.0f", MAX_COUNT);
    TRY(prepare(f));
    size_t d = f->net->network.d;
    size_t known = f->series->rows;
    size_t first = first_needed(f);
    double *x = SCRATCH(ctx, double, d);
    double *values = NULL; /* from row `first` on */
    const radial_dataset *all = dataset_of_numbers(ctx, known - first + f->steps,
                                                   &f->net->targets.fields[0].series, 1, &values);
    TRY(ctx->status);
    for (size_t row = first; row < known + f->steps; row++) {
        double *value = &values[row - first];
        *value = row < known ? column_number(f->own, row) : NAN;
        if (isinf(*value))
            return fail_infinite(ctx, f->own->name, row);
        if (!isnan(*value) || row < f->reach)
            continue;
        for (size_t a = 0; a < d; a++) {
            const struct source *source = &f->sources[a];
            x[a] = source->is_own ? *(value - source->back)
                                  : outside_input(f, source, row - source->back);
        }
        radial_rbf_predict_row(f->net, x, value);
        if (!isfinite(*value))
            return fail(ctx, RADIAL_NUMERIC, "the forecast grows beyond all bounds at step %zu",
                        max_size(row, known) - known + 1);
        if (ctx->cancelled)
            return check_cancelled(ctx);
    }
    *out = dataset_slice(ctx, all, known - first, f->steps);
    return ctx->status;
}

radial_status radial_rbf_forecast(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *series, size_t steps,
                                  const radial_dataset *future, radial_dataset **out) {
    struct forecasting f = {ctx, net, series, future, steps};
    return CALL_MAKING(ctx, out, forecast(&f, out));
}
