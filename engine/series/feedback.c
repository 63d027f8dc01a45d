#include "series/feedback.h"

#include "rbf/model.h"

#include <string.h>

/* Rows are counted from the start of the series, on into the future. */
struct source {
    size_t back;    /* from the row that is forecast */
    bool is_own;    /* the target's own past */
    double flagged; /* the place of the level for which it is 1; NaN unless it is such a flag */
    struct column known, future;
};

struct binding {
    const radial_dataset *series, *future;
    size_t steps;
};

/* Only a series of a single column may go by position. */
static radial_status find_cells(radial_context *ctx, const radial_field *field,
                                const radial_dataset *data, bool is_own, struct column *cells) {
    size_t column = 0;
    if (!is_own || data->count > 1)
        TRY(dataset_find(ctx, data, field->series, &column));
    return field_cells(ctx, field, &data->columns[column], data->rows, cells);
}

static radial_status add_sources(struct feedback *f, struct binding b, const radial_field *field,
                                 struct source *sources) {
    radial_context *ctx = f->ctx;
    const radial_field *target = f->net->targets.fields;
    bool is_own = field->series && strcmp(field->series, target->series) == 0;
    if (!field->series || field->offset > target->offset - is_own)
        return fail(ctx, RADIAL_INVALID, "cannot forecast: the input '%.100s' is not %s",
                    field->name, field->series ? "earlier than the target" : "a lagged column");
    size_t back = (size_t)target->offset - (size_t)field->offset;
    struct source source = {back, is_own};
    if (find_cells(ctx, field, b.series, is_own, &source.known) != RADIAL_OK)
        return fail_within(ctx, "the series");
    if (!is_own && b.steps > back) {
        if (!b.future || b.future->rows < b.steps - back)
            return fail_short_future(ctx, field->series, b.steps, back,
                                     b.future ? b.future->rows : 0, false);
        if (find_cells(ctx, field, b.future, false, &source.future) != RADIAL_OK)
            return fail_within(ctx, "option 'future'");
    }
    for (size_t i = 0; i < field_width(field); i++) {
        sources[i] = source;
        sources[i].flagged = field_term(field, 0).kind == TERM_LEVEL ? (double)i : NAN;
    }
    f->reach = max_size(f->reach, back);
    f->own_reach = is_own ? max_size(f->own_reach, back) : f->own_reach;
    f->nearest_outside = is_own ? f->nearest_outside : min_size(f->nearest_outside, back);
    f->own = is_own ? &sources->known : f->own;
    return RADIAL_OK;
}

radial_status fail_short_future(radial_context *ctx, const char *input, size_t steps, size_t back,
                                size_t rows, bool by_times) {
    return fail(ctx, RADIAL_INVALID,
                "%zu steps need the next %zu rows of '%.100s' in option 'future', which has %zu%s",
                steps, steps - back, input, rows, by_times ? " of them, going by its times" : "");
}

radial_status fail_short_series(const struct feedback *f, size_t rows) {
    return fail(f->ctx, RADIAL_INVALID, "the series has %zu rows, but the network looks %zu back",
                rows, f->reach);
}

/* The centres lie among the values that the network was trained on. */
static void span_centers(struct feedback *f) {
    radial_rbf_parameters p = radial_rbf_get(f->net);
    for (size_t i = 0; i < p.units * p.inputs; i++)
        if (i % p.inputs < f->width && f->sources[i % p.inputs].is_own) {
            f->least = fmin(f->least, p.centers[i]);
            f->most = fmax(f->most, p.centers[i]);
        }
}

radial_status feedback_bind(radial_context *ctx, const radial_rbf *net,
                            const radial_dataset *series, const radial_dataset *future,
                            size_t steps, struct feedback *f) {
    if (net->targets.count != 1 || !net->targets.fields[0].series || rbf_classifies(net))
        return fail(ctx, RADIAL_INVALID,
                    "only a network fitted to series:lagged{ ... }, with one target of numbers, "
                    "can forecast");
    size_t width = schema_row_width(net->inputs);
    *f = (struct feedback){ctx,
                           net,
                           SCRATCH(ctx, struct source, width),
                           width,
                           series->rows,
                           .nearest_outside = SIZE_MAX,
                           .least = INFINITY,
                           .most = -INFINITY};
    TRY(ctx->status);
    for (size_t i = 0, a = 0; i < net->inputs.count; a += field_width(&net->inputs.fields[i++]))
        if (!net->inputs.fields[i].ignored)
            TRY(add_sources(f, (struct binding){series, future, steps}, &net->inputs.fields[i],
                            f->sources + a));
    span_centers(f);
    return RADIAL_OK;
}

/* Missing values in the recent past are forecast too, from the latest stretch that has none. */
static size_t first_needed(const struct feedback *f, size_t n, const double *values) {
    for (size_t present = 0; present < f->own_reach && n > 0;)
        present = isnan(values[--n]) ? 0 : present + 1;
    return n;
}

static double outside_input(const struct feedback *f, const struct source *source, size_t row) {
    double cell = row < f->known ? column_number(&source->known, row)
                                 : column_number(&source->future, row - f->known);
    return isnan(source->flagged) ? cell : cell >= 0 ? (double)(cell == source->flagged) : NAN;
}

/* What is fed back stays within an envelope, and so does the result unless an outside input may
 * have driven it out. */
void feedback_run(const struct feedback *f, size_t first_row, struct limits limits, size_t n,
                  size_t steps, double *values, double *x) {
    struct summary past = summarise(n, values);
    struct envelope bounds = envelope_of(fmin(past.least, f->least), fmax(past.most, f->most), n);
    for (size_t t = max_size(first_needed(f, n, values), f->reach);
         t < n + steps && !f->ctx->cancelled; t++) {
        size_t step = t - min_size(t, n);
        if (t < n && !isnan(values[t]))
            continue;
        for (size_t a = 0; a < f->width; a++) {
            const struct source *source = &f->sources[a];
            x[a] = source->is_own ? envelope_clamp(bounds, step, values[t - source->back])
                                  : outside_input(f, source, first_row + t - source->back);
        }
        radial_rbf_predict_row(f->net, x, &values[t]);
        if (f->nearest_outside == SIZE_MAX)
            values[t] = envelope_clamp(bounds, step, values[t]);
        values[t] = within_limits(limits, values[t]);
    }
}
