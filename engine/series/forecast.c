/* From a table and options to each series' own forecast, and on through the later stages. */
#include "series/job.h"

#include "core/options.h"
#include "core/parallel.h"
#include "data/origin.h"
#include "rbf/model.h"
#include "series/feedback.h"

#include <string.h>

enum { FEWEST_VALUES = 3, SERIES_PER_POLL = 256, MOST_CLASSIFIED_DAYS = 200000 };

enum { FEWEST_AFTER_LAUNCH = 6 }; /* fewer values may be a burst */
#define LAUNCH_CHANCE 1e-4

const radial_option radial_forecast_option_table[] = {
    OPTION(radial_forecast_options, SIZE, steps, 0, 1, MAX_COUNT),
    OPTION(radial_forecast_options, TEXT, target, 0),
    OPTION(radial_forecast_options, TEXT, time, 0),
    OPTION(radial_forecast_options, TEXTS, by, 0),
    OPTION(radial_forecast_options, NUMBER, season, NAN, 1, MAX_COUNT),
    OPTION(radial_forecast_options, NUMBER, level, NAN, 0, 1),
    OPTION(radial_forecast_options, TEXTS, inputs, 0),
    OPTION(radial_forecast_options, RBF, model, 0),
    OPTION(radial_forecast_options, SEED, seed, 1),
    OPTION(radial_forecast_options, NUMBER, time_limit, NAN, 0, INFINITY),
    {0}};

radial_forecast_options radial_forecast_defaults(void) {
    radial_forecast_options options = {0};
    options_reset(radial_forecast_option_table, &options);
    return options;
}

struct batch {
    struct forecast_job *job;
    series_task *task;
    void *user;
    size_t first, doubles;
    double *memory;
};

static void run_task(void *user, size_t index, size_t worker) {
    const struct batch *b = user;
    const radial_context *ctx = b->job->fit.ctx;
    struct series *s = &b->job->series[b->first + index];
    if (s->n > 0 && !ctx->cancelled)
        b->task(b->user, s, (struct workspace){b->memory + worker * b->doubles, ctx->isa});
}

radial_status for_each_series(struct forecast_job *job, size_t doubles, series_task *task,
                              void *user) {
    radial_context *ctx = job->fit.ctx;
    struct pool mark = ctx->scratch;
    size_t count = job->panel.count, threads = min_size(ctx->threads, count);
    struct batch b = {job,     task,
                      user,    0,
                      doubles, pool_raw(ctx, &ctx->scratch, doubles, threads * sizeof(double))};
    TRY(ctx->status);
    for (; b.first < count; b.first += SERIES_PER_POLL * threads) {
        parallel_for(threads, min_size(SERIES_PER_POLL * threads, count - b.first), run_task, &b);
        TRY(check_cancelled(ctx));
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

static radial_status check_options(radial_context *ctx, const radial_forecast_options *o) {
    TRY(options_check(ctx, radial_forecast_option_table, o));
    if (o->steps == 0)
        return fail(ctx, RADIAL_INVALID, "option 'steps' must say how far to go ahead");
    if (o->level == 0 || o->level == 1)
        return fail(ctx, RADIAL_INVALID, "option 'level' must lie between 0 and 1, such as 0.9");
    if (o->season > 1 && o->season < 2)
        return fail(ctx, RADIAL_INVALID, "option 'season' must be 1, for none, or at least 2");
    if (o->model && (o->lags || o->inputs))
        return fail(ctx, RADIAL_INVALID, "a saved network has its own lags and inputs");
    if (o->future && !o->model && !(o->inputs && o->inputs[0]))
        return fail(ctx, RADIAL_INVALID,
                    "option 'future' needs option 'inputs', to name its columns");
    return RADIAL_OK;
}

static bool is_listed(const char *const *names, const char *name) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

/* The columns other than the target that a network without a record reads from the table. */
static const char *const *outside_columns(radial_context *ctx, const radial_rbf *net,
                                          const radial_dataset *data) {
    const char **names = SCRATCH(ctx, const char *, net->inputs.count + 1);
    for (size_t i = 0, count = 0; names && i < net->inputs.count; i++) {
        const radial_field *field = &net->inputs.fields[i];
        const char *name = field->series;
        if (name && !field->ignored && strcmp(name, net->targets.fields[0].series) != 0 &&
            !is_listed(names, name) && !(find_wave(name) && dictionary_find(data->names, name) < 0))
            names[count++] = name;
    }
    return names;
}

/* Fills in the options from those that a model was made with, where the table has those columns. */
static radial_status follow_model(struct forecast_job *job, const radial_dataset *data) {
    radial_context *ctx = job->fit.ctx;
    radial_forecast_options *o = &job->options;
    const struct forecaster *f = &job->forecaster;
    const char *target = o->model->targets.fields[0].series;
    if (!target)
        return fail(ctx, RADIAL_INVALID, "the saved network was not trained on a series");
    TRY(forecaster_read(ctx, o->model, &job->forecaster));
    o->inputs = f->inputs ? f->inputs : outside_columns(ctx, o->model, data);
    if (!o->target && dictionary_find(data->names, target) >= 0 &&
        (job->in_order || !data->roles[RADIAL_TARGET].count))
        o->target = target;
    if (!job->in_order && !o->time && f->time && dictionary_find(data->names, f->time) >= 0)
        o->time = f->time;
    if (!job->in_order && !o->by && f->by && dictionary_find(data->names, f->by[0]) >= 0)
        o->by = f->by;
    return ctx->status;
}

static void suggest_seasons(struct forecast_job *job) {
    struct forecaster *f = &job->forecaster;
    double season = job->options.season;
    if (!isnan(season)) {
        f->seasons = (struct seasons){{season}, season > 1};
        f->any_season = false;
    } else if (!job->options.model || (f->any_season && job->panel.calendar.kind >= CLOCK_YEARS)) {
        f->seasons = calendar_seasons(&job->panel.calendar);
        f->any_season = true;
    }
}

static radial_status take_inputs(struct forecast_job *job) {
    radial_context *ctx = job->fit.ctx;
    struct panel *p = &job->panel;
    struct forecaster *f = &job->forecaster;
    TRY(panel_add_inputs(ctx, job->options.future, p));
    f->same_step = job->options.model ? f->same_step : p->known_ahead == p->steps;
    p->regressors.same_step = f->same_step;
    /* A network without a record needs only what its lags reach, which it checks for itself. */
    if (p->input_count && (f->inputs || !job->options.model) &&
        p->known_ahead + !f->same_step < p->steps)
        return fail_short_future(ctx, p->inputs[0].name, p->steps, !f->same_step, p->known_ahead,
                                 p->future_has_times);
    return RADIAL_OK;
}

/* The zeros before a product was launched: a run that the later share of zeros cannot explain. */
static size_t steps_before_launch(size_t n, const double *x) {
    size_t start = 0, zeros = 0;
    for (; start < n && (x[start] == 0 || isnan(x[start])); start++)
        zeros += x[start] == 0;
    if (zeros == 0)
        return 0;
    struct summary later = summarise(n - start, x + start);
    double chance = pow((double)(later.zeros + 1) / (double)(later.count + 2), (double)zeros);
    return later.count >= FEWEST_AFTER_LAUNCH && chance < LAUNCH_CHANCE ? start : 0;
}

/* A series starts at its first value, and missing ones after its last are forecast as further
 * steps. */
static struct series series_of(const struct forecast_job *job, const struct member *m) {
    const struct panel *p = &job->panel;
    size_t first = m->first, end = m->first + m->length;
    while (first < end && isnan(p->values[end - 1]))
        end--;
    while (first < end && isnan(p->values[first]))
        first++;
    if (!job->in_order && !job->options.lags && !is_bare_network(job))
        first += steps_before_launch(end - first, p->values + first);
    return (struct series){p->values + first,
                           end - first,
                           p->steps + m->first + m->length - end,
                           p->regressors.count ? &p->regressors : NULL,
                           first,
                           job->forecaster.seasons,
                           job->forecaster.any_season,
                           .may_close = !job->in_order && !p->input_count &&
                                        !is_bare_network(job) &&
                                        summarise(end - first, p->values + first).zeros > 0,
                           .observed = p->values + first};
}

/* Series of days or weeks share one table of their classes. Outside inputs may name the holidays
 * themselves.
 */
static radial_status offer_special_days(struct forecast_job *job) {
    const struct panel *p = &job->panel;
    const struct calendar *c = &p->calendar;
    bool is_weekly = c->step == 7 * DAY_SECONDS;
    bool has_no_season = !job->forecaster.any_season && job->forecaster.seasons.count == 0;
    if (!clock_has_calendar(&p->layout.clock) || (c->step != DAY_SECONDS && !is_weekly) ||
        p->input_count || has_no_season || is_bare_network(job))
        return RADIAL_OK;
    double first = INFINITY, last = -INFINITY;
    for (const struct member *m = p->members; m < p->members + p->count; m++)
        first = fmin(first, panel_time(p, m, m->first)), last = fmax(last, m->last_time);
    double count = round(calendar_steps(c, first, last)) + (double)p->steps + 2;
    if (!(count <= MOST_CLASSIFIED_DAYS))
        return RADIAL_OK;
    struct day_classes *days = SCRATCH(job->fit.ctx, struct day_classes, (size_t)count);
    TRY(job->fit.ctx->status);
    classify_days(c, first, (size_t)count, days);
    for (size_t i = 0; i < p->count; i++) {
        struct series *s = &job->series[i];
        double start = panel_time(p, &p->members[i], s->first);
        s->days = days + lround(calendar_steps(c, first, start));
        s->week = is_weekly ? 1 : c->days_open ? (size_t)c->days_open : 7;
    }
    return RADIAL_OK;
}

static void forecast_series(void *user, struct series *s, struct workspace work) {
    const struct forecast_job *job = user;
    const struct column *target = job->panel.layout.target;
    char buffer[SPELLING_BYTES];
    const char *cell = column_spelling(target, job->panel.sources[s->first], buffer);
    const char *label = cell && strchr(cell, '%') ? cell : target->name;
    s->limits = is_bare_network(job) ? NO_LIMITS : limits_of(label, s->n, s->values);
    series_forecast(work, s);
}

radial_status forecast_locally(struct forecast_job *job, const radial_dataset *data) {
    radial_context *ctx = job->fit.ctx;
    struct panel *p = &job->panel;
    if (job->options.model)
        TRY(follow_model(job, data));
    TRY(series_layout_find(&job->fit, data, &job->options, job->in_order, &p->layout));
    TRY(panel_place(&job->fit, job->options.steps, p));
    TRY(take_inputs(job));
    suggest_seasons(job);
    job->series = SCRATCH(ctx, struct series, p->count);
    TRY(ctx->status);
    for (size_t i = 0; i < p->count; i++)
        job->series[i] = series_of(job, &p->members[i]);
    TRY(offer_special_days(job));
    size_t workspace = 0, most_values = 0;
    for (size_t i = 0; i < p->count; i++) {
        struct series *s = &job->series[i];
        TRY(series_plan(ctx, s));
        workspace = max_size(workspace, series_workspace(s));
        most_values = max_size(most_values, summarise(s->n, s->values).count);
    }
    if (most_values < (job->options.model ? 1 : FEWEST_VALUES))
        return fail(ctx, RADIAL_INVALID,
                    "a forecast needs at least %d values of '%.100s'%s, not %zu", FEWEST_VALUES,
                    p->layout.target->name, p->count > 1 ? " in some series" : "", most_values);
    return for_each_series(job, workspace, forecast_series, job);
}

static radial_status make(radial_context *ctx, const radial_dataset *data,
                          const radial_forecast_options *options, radial_forecast **out) {
    TRY(check_options(ctx, options));
    radial_forecast *forecast = *out = object_new(ctx, sizeof *forecast);
    struct forecast_job *job = SCRATCH(ctx, struct forecast_job, 1);
    TRY(ctx->status);
    job->options = *options;
    radial_fit_options limits = {.time_limit = options->time_limit};
    TRY(fit_begin(ctx, &forecast->object.pool, "forecast", &limits, &job->fit));
    TRY(forecast_locally(job, data));
    TRY(forecast_with_units(job));
    for (size_t i = 0; i < job->panel.count && !is_bare_network(job); i++)
        if (job->series[i].n > 0)
            series_finish(&job->series[i]);
    return forecast_result(job, forecast);
}

radial_status radial_forecast_make(radial_context *ctx, const radial_dataset *data,
                                   const radial_forecast_options *options, radial_forecast **out) {
    radial_forecast_options given = options ? *options : radial_forecast_defaults();
    return CALL_MAKING(ctx, out, make(ctx, data, &given, out));
}

void radial_forecast_release(radial_forecast *forecast) {
    object_release(forecast);
}

const radial_dataset *radial_forecast_rows(const radial_forecast *forecast) {
    return forecast->rows;
}

const radial_dataset *radial_forecast_history(const radial_forecast *forecast) {
    return forecast->history;
}

const radial_value *radial_forecast_report(const radial_forecast *forecast) {
    return forecast->report;
}

const radial_rbf *radial_forecast_model(const radial_forecast *forecast) {
    return forecast->model;
}
