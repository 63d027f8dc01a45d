/*
 * One network on the lags of all the series, if the longest shows promise. It is first trained on
 * what came before their backtests, and run from the same origins. Only if that earns it a share is
 * it trained on everything. Several series are each standardised, so that they can learn from each
 * other.
 */
#include "series/job.h"

#include "rbf/model.h"
#include "series/feedback.h"
#include "series/lags.h"

#include <string.h>

enum {
    FEWEST_ROWS = 8,
    MOST_ROWS = 200000,       /* of one series: the latest */
    MOST_TESTED_ROWS = 8000,  /* the same before the backtest, after which most are discarded */
    MOST_POOLED_ROWS = 20000, /* of several: a sample */
};

struct units {
    struct forecast_job *job;
    radial_context *ctx;
    const radial_dataset *grid; /* the panel: the network's target, then the outside inputs */
    double *values;             /* that target */
    struct standardised *scales;
    struct series *longest;
    struct feedback feedback;
    double **tested; /* the network's forecasts in each series' backtest */
};

static bool is_asked_for(const struct forecast_job *job) {
    return job->options.lags || job->panel.input_count;
}

static radial_status make_grid(struct units *u, const char *name) {
    struct forecast_job *job = u->job;
    const struct panel *p = &job->panel;
    struct column *columns = SCRATCH(u->ctx, struct column, 1 + p->input_count);
    u->scales = SCRATCH(u->ctx, struct standardised, p->count);
    u->values = columns ? column_new(u->ctx, name, RADIAL_FLOAT64, p->rows, columns) : NULL;
    TRY(u->ctx->status);
    memcpy(columns + 1, p->inputs, p->input_count * sizeof *columns);
    for (size_t row = 0; row < p->rows; row++)
        u->values[row] = NAN;
    bool as_read = is_bare_network(job);
    for (size_t i = 0; i < p->count; i++) {
        const struct series *s = &job->series[i];
        double *values =
            memcpy(u->values + s->first, as_read ? s->values : s->repaired, s->n * sizeof *values);
        u->scales[i] = job->forecaster.pooled ? standardise(s->n, values, values)
                                              : (struct standardised){0, 1};
    }
    u->grid = dataset_new(u->ctx, p->rows, columns, 1 + p->input_count);
    return u->ctx->status;
}

static size_t known_values(const struct series *s, bool before_backtest) {
    return before_backtest ? s->test.first : s->n;
}

/* The lags are chosen on the longest series. */
static radial_status list_lags(const struct units *u, bool before_backtest,
                               struct lag_list *lists) {
    const radial_forecast_options *o = &u->job->options;
    size_t count = u->grid->count;
    struct column *own = SCRATCH(u->ctx, struct column, count);
    TRY(u->ctx->status);
    for (size_t j = 0; j < count; j++) {
        own[j] = column_from(u->grid->columns[j], u->longest->first);
        lists[j] = (struct lag_list){&own[j], o->lags, o->lag_count,
                                     j > 0 && u->job->forecaster.same_step};
    }
    if (!o->lags)
        TRY(choose_lags(u->ctx, own, known_values(u->longest, before_backtest), 1, lists, count));
    for (size_t j = 0; j < count; j++)
        lists[j].column = &u->grid->columns[j];
    return RADIAL_OK;
}

static bool is_complete(const double *target, const struct lag_list *own) {
    for (size_t i = 0; i < own->count; i++)
        if (isnan(*(target - 1 - own->lags[i])))
            return false;
    return !isnan(*target);
}

/* Lists rows of the table of lags, whose first has its target `reach` rows into the panel. */
static size_t list_rows(const struct units *u, bool before_backtest, const struct lag_list *own,
                        size_t reach, size_t *rows) {
    const struct panel *p = &u->job->panel;
    size_t count = 0, stride = p->count > 1 ? (p->rows / MOST_POOLED_ROWS) | 1 : 1, passed = 0;
    size_t most = before_backtest ? MOST_TESTED_ROWS : MOST_ROWS;
    for (const struct series *s = u->job->series; s < u->job->series + p->count; s++) {
        size_t end = known_values(s, before_backtest);
        for (size_t t = max_size(reach, end - min_size(end, most * stride)); t < end; t++)
            if (passed++ % stride == 0 && is_complete(u->values + s->first + t, own))
                rows[count++] = s->first + t - reach;
    }
    return count;
}

/* Leaves NULL if there are too few rows. */
static radial_status train(struct units *u, bool before_backtest, radial_rbf **out) {
    radial_context *ctx = u->ctx;
    struct fit *fit = &u->job->fit;
    struct lag_list *lists = SCRATCH(ctx, struct lag_list, u->grid->count);
    size_t *rows = pool_raw(ctx, &ctx->scratch, u->grid->rows, sizeof *rows);
    *out = NULL;
    if (ctx->status != RADIAL_OK || known_values(u->longest, before_backtest) <= FEWEST_ROWS)
        return ctx->status;
    TRY(list_lags(u, before_backtest, lists));
    size_t reach = longest_lag(lists, u->grid->count) + 1;
    size_t count = list_rows(u, before_backtest, lists, reach, rows);
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, u->values[rows[i] + reach]),
        most = fmax(most, u->values[rows[i] + reach]);
    if (count < FEWEST_ROWS || least == most)
        return RADIAL_OK;
    const radial_dataset *table = tabulate_lags(ctx, u->grid, 0, 1, lists, u->grid->count);
    table = table ? dataset_select(ctx, table, rows, count) : NULL;
    TRY(ctx->status);
    radial_rbf_options options = radial_rbf_defaults();
    double seconds = fmax(0, fit->options.time_limit - (radial_clock() - fit->started));
    options.fit.seed = u->job->options.seed;
    options.fit.time_limit =
        isnan(fit->options.time_limit) ? NAN : seconds / (before_backtest ? 2 : 1);
    u->job->forecaster.least = least, u->job->forecaster.most = most;
    u->job->forecaster.values = u->longest->n;
    return rbf_fit(ctx, table, &options, out);
}

static radial_status bind(struct units *u, const radial_rbf *net) {
    TRY(feedback_bind(u->ctx, net, u->grid, NULL, 0, &u->feedback));
    if (u->job->forecaster.values)
        u->feedback.least = u->job->forecaster.least, u->feedback.most = u->job->forecaster.most;
    return RADIAL_OK;
}

/* The network's forecast from an origin, in the series' units. NULL if it looks too far back. */
static double *run(const struct units *u, const struct series *s, size_t origin, size_t steps,
                   struct workspace work) {
    struct standardised scale = u->scales[s - u->job->series];
    if (origin < u->feedback.reach)
        return NULL;
    double *x = workspace_take(&work, u->feedback.width);
    double *values = memcpy(work.next, u->values + s->first, origin * sizeof *values);
    struct limits limits = {(s->limits.lowest - scale.mean) / scale.unit,
                            (s->limits.highest - scale.mean) / scale.unit};
    double moved = is_bare_network(u->job) ? 0 : series_repair_at(s, origin);
    feedback_run(&u->feedback, s->first, limits, origin, steps, values, x);
    for (size_t t = origin; t < origin + steps; t++)
        values[t] = scale.mean + scale.unit * values[t] - moved;
    return values + origin;
}

static void test_series(void *user, struct series *s, struct workspace work) {
    const struct units *u = user;
    for (size_t k = 0; k < s->test.origins; k++) {
        size_t horizon = s->test.horizon;
        const double *path = run(u, s, backtest_origin(&s->test, k), horizon, work);
        memcpy(u->tested[s - u->job->series] + k * horizon,
               path ? path : s->test.forecasts + k * horizon, horizon * sizeof *path);
    }
}

static void blend_series(void *user, struct series *s, struct workspace work) {
    const struct units *u = user;
    const struct blend *blend = &u->job->forecaster.blend;
    const double *path = run(u, s, s->n, s->steps, work);
    if (!path)
        return;
    blend_into(blend, s->steps, path, s->ahead.mean, s->ahead.sd);
    s->network_share = blend_mean_share(blend, s->steps);
    for (size_t at = 0; u->tested && at < s->test.origins * s->test.horizon; at += s->test.horizon)
        blend_into(blend, s->test.horizon, u->tested[s - u->job->series] + at,
                   s->test.forecasts + at, NULL);
}

static radial_status for_each_path(struct units *u, series_task *task) {
    size_t longest = 0;
    for (size_t i = 0; i < u->job->panel.count; i++)
        longest = max_size(longest, u->job->panel.members[i].length);
    return for_each_series(u->job, u->feedback.width + longest + u->job->panel.steps, task, u);
}

static radial_status backtest_network(struct units *u, const radial_rbf *net,
                                      struct screening screening) {
    struct forecast_job *job = u->job;
    size_t count = job->panel.count;
    u->tested = SCRATCH(u->ctx, double *, count);
    for (size_t i = 0; u->tested && i < count; i++)
        u->tested[i] =
            SCRATCH(u->ctx, double, job->series[i].test.origins * job->series[i].test.horizon + 1);
    TRY(bind(u, net));
    TRY(for_each_path(u, test_series));
    struct contest contest = {.is_likely = screening.is_nonlinear};
    for (size_t i = 0; i < count; i++)
        contest_add(&contest, &job->series[i].test, u->tested[i]);
    contest_settle(&contest, &job->forecaster.blend);
    if (screening.is_sure)
        blend_grant_first(&job->forecaster.blend, screening.error_ratio);
    return RADIAL_OK;
}

/* x(t+1) = x(t), to carry the record of a forecast that has no units. */
static radial_status stand_in(radial_context *ctx, const char *target, radial_rbf **out) {
    const char *input[] = {pool_format(ctx, &ctx->scratch, "%s(t)", target), NULL};
    const char *output[] = {pool_format(ctx, &ctx->scratch, "%s(t+1)", target), NULL};
    TRY(ctx->status);
    radial_rbf_parameters parameters = {0, 1, 1, input, output, .slopes = &(double){1}};
    ctx->status = radial_rbf_new(ctx, &parameters, out);
    TRY(ctx->status);
    TRY(pool_defer(ctx, &ctx->scratch, object_release, *out));
    radial_field *field = (*out)->targets.fields;
    field->series = (*out)->inputs.fields[0].series = pool_text(ctx, &(*out)->object.pool, target);
    field->offset = 1;
    return ctx->status;
}

static radial_status check_lags(const struct units *u) {
    const radial_forecast_options *o = &u->job->options;
    if (o->lags)
        TRY(check_lag_list(u->ctx,
                           &(struct lag_list){u->job->panel.layout.target, o->lags, o->lag_count}));
    for (size_t i = 0; o->lags && i < o->lag_count; i++)
        if (o->lags[i] >= u->longest->n - 1)
            return fail(u->ctx, RADIAL_INVALID, "a series of %zu rows is too short for lag %zu",
                        u->longest->n, o->lags[i]);
    return RADIAL_OK;
}

static radial_status train_and_blend(struct units *u) {
    struct forecast_job *job = u->job;
    struct forecaster *f = &job->forecaster;
    const char *target = job->panel.layout.target->name;
    radial_rbf *net = NULL;
    f->pooled = job->panel.count > 1;
    f->time = job->options.time, f->by = job->options.by, f->inputs = job->options.inputs;
    TRY(check_lags(u));
    struct screening screening;
    TRY(screen_for_units(u->ctx, u->longest, &screening));
    if ((screening.is_promising || is_asked_for(job)) && fit_poll(&job->fit) == RADIAL_OK &&
        !job->fit.stopped) {
        TRY(make_grid(u, target));
        TRY(train(u, true, &net));
        if (net)
            TRY(backtest_network(u, net, screening));
        net = NULL;
        if (f->blend.horizon || is_asked_for(job))
            TRY(train(u, false, &net));
        TRY(fit_poll(&job->fit));
    }
    TRY(u->ctx->status);
    if (!net) {
        f->values = f->blend.horizon = 0;
        TRY(stand_in(u->ctx, target, &net));
    }
    if (f->blend.horizon) {
        TRY(bind(u, net));
        TRY(for_each_path(u, blend_series));
    }
    job->net = net;
    return forecaster_attach(u->ctx, f, net);
}

static radial_status load_and_blend(struct units *u) {
    struct forecast_job *job = u->job;
    struct panel *p = &job->panel;
    const radial_rbf *net = job->net = job->options.model;
    if (!job->forecaster.blend.horizon)
        return RADIAL_OK;
    for (size_t i = 0; i < net->inputs.count; i++)
        if (net->inputs.fields[i].series && !net->inputs.fields[i].ignored)
            TRY(panel_add_wave(u->ctx, net->inputs.fields[i].series, p));
    TRY(make_grid(u, net->targets.fields[0].series));
    TRY(bind(u, net));
    size_t back = u->feedback.nearest_outside;
    if (p->layout.input_count && back < p->steps && p->known_ahead < p->steps - back)
        return fail_short_future(u->ctx, p->inputs[0].name, p->steps, back, p->known_ahead,
                                 p->future_has_times);
    if (!job->forecaster.present && u->longest->n < u->feedback.reach)
        return fail_short_series(&u->feedback, u->longest->n);
    return for_each_path(u, blend_series);
}

radial_status forecast_backtest(struct forecast_job *job, const radial_rbf *net,
                                struct screening screening) {
    struct units u = {job, job->fit.ctx, .longest = job->series};
    TRY(make_grid(&u, job->panel.layout.target->name));
    return backtest_network(&u, net, screening);
}

radial_status forecast_with_units(struct forecast_job *job) {
    struct units u = {job, job->fit.ctx, .longest = job->series};
    for (size_t i = 1; i < job->panel.count; i++)
        u.longest = job->series[i].n > u.longest->n ? &job->series[i] : u.longest;
    return job->options.model ? load_and_blend(&u) : train_and_blend(&u);
}
