/*
 * A network that was fitted to a table of lags by itself. Errors that are small one step ahead can
 * grow when they are fed back, so a default network is backtested as in units.c, and its forecasts
 * lean on the baseline as far as that shows them to need it.
 */
#include "core/options.h"
#include "rbf/model.h"
#include "series/feedback.h"
#include "series/job.h"

#include <string.h>

enum {
    MOST_ROWS = 20000, /* the latest */
    TESTED_STEPS = 48,
    FEWEST_FOR_UNITS = 30, /* values */
    FULL_WINDOW = 200,     /* values from which the baseline does as well as in the backtest */
};

/* Where the network's held-out errors are at most this share of the series' own forecast's, it has
 * won without a backtest; below the second, it gets one whatever the screening says. */
#define SURE_WIN 0.25
#define PROMISING_RATIO 0.7

/* The column of the target's latest past, if the table has no others and its rows follow each
 * other. */
static const struct column *find_latest(const radial_dataset *table) {
    const struct column *target = role_column(table, RADIAL_TARGET, 0), *latest = NULL;
    for (size_t i = 0; i < table->roles[RADIAL_INPUT].count; i++) {
        const struct column *input = role_column(table, RADIAL_INPUT, i);
        if (!input->series || strcmp(input->series, target->series) != 0 ||
            input->offset >= target->offset)
            return NULL;
        latest = !latest || input->offset > latest->offset ? input : latest;
    }
    size_t back = latest ? (size_t)(target->offset - latest->offset) : table->rows, follow = 0;
    for (size_t row = back; row < table->rows; row++)
        follow += column_number(latest, row) == column_number(target, row - back);
    return back < table->rows && 2 * follow > table->rows - back ? latest : NULL;
}

/* The series that the table was made of, less its missing values. It starts `reach` before the
 * first target.
 */
static radial_dataset *rebuild(radial_context *ctx, const radial_dataset *table, size_t *reach) {
    const struct column *target = role_column(table, RADIAL_TARGET, 0);
    double *values = NULL;
    *reach = 0;
    for (size_t i = 0; i < table->roles[RADIAL_INPUT].count; i++)
        *reach = max_size(*reach,
                          (size_t)(target->offset - role_column(table, RADIAL_INPUT, i)->offset));
    radial_dataset *series =
        dataset_of_numbers(ctx, *reach + table->rows, &target->series, 1, &values);
    if (!series)
        return NULL;
    for (size_t t = 0; t < *reach; t++)
        values[t] = NAN;
    for (size_t i = 0; i < table->roles[RADIAL_INPUT].count; i++) {
        const struct column *input = role_column(table, RADIAL_INPUT, i);
        size_t back = (size_t)(target->offset - input->offset);
        column_read(input, 0, min_size(back, table->rows), values + *reach - back);
    }
    column_read(target, 0, table->rows, values + *reach);
    return series;
}

/* Sets up a job for rows that are the steps of one series, and makes that series' own forecast. */
static struct forecast_job *forecast_in_order(radial_context *ctx, const radial_dataset *series,
                                              radial_forecast_options options) {
    struct forecast_job *job = SCRATCH(ctx, struct forecast_job, 1);
    radial_forecast *notes = object_new(ctx, sizeof *notes);
    if (!notes)
        return NULL;
    job->options = options;
    job->in_order = true;
    fit_begin(ctx, &notes->object.pool, "forecast", &(radial_fit_options){.time_limit = NAN},
              &job->fit);
    return ctx->status == RADIAL_OK && forecast_locally(job, series) == RADIAL_OK ? job : NULL;
}

static radial_status earn_share(radial_context *ctx, const radial_dataset *table,
                                radial_rbf_options options, const radial_rbf *net,
                                struct forecaster *f) {
    size_t reach = 0,
           horizon = (size_t)(net->targets.fields[0].offset - find_latest(table)->offset);
    const radial_dataset *series = rebuild(ctx, table, &reach);
    TRY(ctx->status);
    f->blend.horizon = 0;
    if (series->rows < FEWEST_FOR_UNITS)
        return RADIAL_OK;
    radial_forecast_options own = radial_forecast_defaults();
    own.steps = max_size(TESTED_STEPS, horizon);
    struct forecast_job *job = forecast_in_order(ctx, series, own);
    TRY(ctx->status);
    const struct series *s = job->series;
    double error = net->noise.outputs ? net->noise.outputs[0].error : NAN;
    double ratio = error / s->ahead.sd[horizon - 1];
    size_t head = s->test.first - min_size(s->test.first, reach);
    struct screening screening;
    TRY(screen_for_units(ctx, s, &screening));
    if (!screening.is_promising && !(ratio < PROMISING_RATIO))
        return RADIAL_OK;
    /* A second fit must keep within the time limit too. */
    const radial_value *seconds = radial_value_get(net->report, "seconds");
    options.fit.time_limit -= seconds ? seconds->number : 0;
    if ((s->n >= LONG_SERIES && ratio < SURE_WIN) || 2 * head < table->rows ||
        head < FEWEST_FOR_UNITS / 2 || options.fit.time_limit <= 0) {
        blend_whole(&f->blend, fmin(ratio, 1));
        f->blend.horizon = ratio < 1;
        return RADIAL_OK;
    }
    const radial_dataset *before = dataset_slice(ctx, table, 0, head);
    if (!before || !(summarise(head, s->values + reach).sd > 0))
        return ctx->status;
    radial_rbf *earlier = NULL;
    options.fit.on_step = (radial_callback){0};
    TRY(rbf_fit(ctx, before, &options, &earlier));
    job->forecaster = *f;
    TRY(forecast_backtest(job, earlier, screening));
    f->blend = job->forecaster.blend;
    return RADIAL_OK;
}

/* A network that the user has shaped is fed back as it is. */
static bool is_plain(const radial_rbf_options *o) {
    return (o->method && strcmp(o->method, "auto") != 0) || o->kernel || o->units ||
           o->centers.values || o->center_mixture || o->center_rule || o->width.values || o->init;
}

static radial_status backtest_network(radial_context *ctx, const radial_dataset *table,
                                      const radial_rbf_options *options, radial_rbf *net) {
    if (net->targets.count != 1 || !net->targets.fields[0].series || rbf_classifies(net) ||
        is_plain(options))
        return RADIAL_OK;
    struct forecaster *f = SCRATCH(ctx, struct forecaster, 1);
    const struct column *target = role_column(table, RADIAL_TARGET, 0);
    size_t rows = min_size(table->rows, MOST_ROWS);
    const radial_dataset *recent = dataset_slice(ctx, table, table->rows - rows, rows);
    TRY(ctx->status);
    *f = (struct forecaster){true, .least = INFINITY, .most = -INFINITY, .values = table->rows,
                             .any_season = true};
    for (size_t row = 0; row < table->rows; row++) {
        f->least = fmin(f->least, column_number(target, row));
        f->most = fmax(f->most, column_number(target, row));
    }
    blend_whole(&f->blend, 1);
    if (find_latest(recent) && !table->roles[RADIAL_WEIGHTS].count)
        TRY(earn_share(ctx, recent, *options, net, f));
    return forecaster_attach(ctx, f, net);
}

static radial_status fit_and_backtest(radial_context *ctx, const radial_dataset *data,
                                      radial_rbf_options options, radial_rbf **out) {
    TRY(rbf_fit(ctx, data, &options, out));
    return backtest_network(ctx, data, &options, *out);
}

/* It stands here, above the networks, because a network on lags is backtested as it is fitted. */
radial_status radial_rbf_fit(radial_context *ctx, const radial_dataset *data,
                             const radial_rbf_options *options, radial_rbf **out) {
    return CALL_MAKING(
        ctx, out, fit_and_backtest(ctx, data, options ? *options : radial_rbf_defaults(), out));
}

/* The baseline needs about as much of the past as it had in the backtest. */
static bool leans_on_baseline(const struct forecaster *f, size_t rows) {
    bool is_whole = f->blend.horizon > 0 && blend_mean_share(&f->blend, f->blend.horizon) == 1;
    return f->present &&
           (f->pooled || (!is_whole && 2 * rows >= min_size(f->values, 2 * FULL_WINDOW)));
}

static radial_status feed_back(struct feedback *feedback, const struct forecaster *f, size_t steps,
                               double *out) {
    radial_context *ctx = feedback->ctx;
    size_t n = feedback->known;
    double *values = SCRATCH(ctx, double, n + steps + feedback->width);
    TRY(ctx->status);
    if (feedback->own)
        column_read(feedback->own, 0, n, values);
    for (size_t row = 0; row < n; row++)
        if (isinf(values[row]))
            return fail_infinite(ctx, feedback->own->name, row);
    if (f->values)
        feedback->least = f->least, feedback->most = f->most;
    struct limits limits = NO_LIMITS;
    if (f->values && f->least >= 0)
        limits = limits_of(feedback->net->targets.fields[0].series, n, values);
    if (f->most > limits.highest || !feedback->own)
        limits.highest = INFINITY;
    feedback_run(feedback, 0, limits, n, steps, values, values + n + steps);
    memcpy(out, values + n, steps * sizeof *out);
    return check_cancelled(ctx);
}

static radial_status continue_series(radial_context *ctx, const radial_rbf *net,
                                     const radial_dataset *series, size_t steps,
                                     const radial_dataset *future, radial_dataset **out) {
    struct feedback feedback;
    struct forecaster *f = SCRATCH(ctx, struct forecaster, 1);
    double *values = NULL;
    if (steps < 1 || (double)steps > MAX_COUNT)
        return fail(ctx, RADIAL_INVALID, "the number of steps must be from 1 to %.0f", MAX_COUNT);
    TRY(feedback_bind(ctx, net, series, future, steps, &feedback));
    TRY(forecaster_read(ctx, net, f));
    if (series->rows < feedback.reach)
        return fail_short_series(&feedback, series->rows);
    *out = dataset_of_numbers(ctx, steps, &net->targets.fields[0].series, 1, &values);
    TRY(ctx->status);
    if (leans_on_baseline(f, series->rows)) {
        radial_forecast_options options = radial_forecast_defaults();
        options.steps = steps, options.model = net, options.future = future;
        struct forecast_job *job = forecast_in_order(ctx, series, options);
        TRY(job ? forecast_with_units(job) : ctx->status);
        const struct series *s = job->series;
        for (size_t h = 0; h < steps; h++)
            values[h] = within_limits(s->limits, s->ahead.mean[s->steps - steps + h]);
    } else {
        TRY(feed_back(&feedback, f, steps, values));
    }
    for (size_t h = 0; h < steps; h++)
        if (!isfinite(values[h]))
            return fail(ctx, RADIAL_NUMERIC, "the forecast grows beyond all bounds at step %zu",
                        h + 1);
    return RADIAL_OK;
}

radial_status radial_rbf_forecast(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *series, size_t steps,
                                  const radial_dataset *future, radial_dataset **out) {
    return CALL_MAKING(ctx, out, continue_series(ctx, net, series, steps, future, out));
}
