/* A forecast's report: what was found in each series, and how the backtest went. */
#include "series/job.h"

#include "data/origin.h"

struct scores {
    double errors, naive_errors, count;
};

/* The longest whole season that has come round, or else the shortest; 1 without any. */
static size_t naive_period(const struct series *s) {
    size_t period = longest_whole_season(&s->seasons, s->test.first - 1);
    double shortest = s->seasons.count ? round(s->seasons.periods[0]) : 1;
    return period ? period : shortest < (double)s->test.first ? (size_t)shortest : 1;
}

/* Against the values as they were, spikes and all. */
static struct scores score(const struct series *s, size_t steps) {
    struct scores sum = {0};
    size_t period = naive_period(s);
    for (size_t k = 0; k < s->test.origins; k++)
        for (size_t h = 0; h < min_size(steps, s->test.horizon); h++) {
            size_t origin = backtest_origin(&s->test, k), like = origin - period + h % period;
            while (isnan(s->observed[like]) && like >= period)
                like -= period;
            double truth = s->observed[origin + h];
            double forecast = s->test.forecasts[k * s->test.horizon + h];
            double error =
                fabs(truth -
                     within_limits(s->limits, on_special_day(&s->special, origin + h, forecast)));
            double naive = fabs(truth - s->observed[like]);
            if (!isnan(error + naive))
                sum.errors += error, sum.naive_errors += naive, sum.count++;
        }
    return sum;
}

static void add_scores(struct branch record, struct scores sum) {
    add_number(record, "mae", sum.errors / sum.count);
    add_number(record, "naive_mae", sum.naive_errors / sum.count);
}

static void add_name(struct branch record, struct keys keys, size_t row) {
    radial_context *ctx = record.ctx;
    struct pool mark = ctx->scratch;
    const char *name = "";
    for (size_t i = 0; i < keys.count && name; i++) {
        char buffer[SPELLING_BYTES];
        const char *text = column_text(keys.columns[i], row), *comma = i ? ", " : "";
        text = text ? text : column_spelling(keys.columns[i], row, buffer);
        double number = column_number(keys.columns[i], row);
        name = text || isnan(number)
                   ? pool_format(ctx, &ctx->scratch, "%s%s%s", name, comma, text ? text : "")
                   : pool_format(ctx, &ctx->scratch, "%s%s%.15g", name, comma, number);
    }
    if (keys.count && name)
        add_text(record, "name", name);
    pool_rewind(&ctx->scratch, mark);
}

static size_t count_values(const struct panel *p, size_t member) {
    return summarise(p->members[member].length, p->values + p->members[member].first).count;
}

static void add_series(const struct forecast_job *job) {
    const struct panel *p = &job->panel;
    struct branch list = add_list(job->fit.report, "series");
    struct scores all = {0};
    size_t origins = 0, horizon = 0;
    for (size_t i = 0; i < p->count; i++) {
        const struct series *s = &job->series[i];
        struct branch record = add_record(list, NULL);
        size_t values = count_values(p, i);
        add_name(record, p->layout.keys, p->members[i].last_row);
        add_count(record, "values", values);
        add_count(record, "missing", p->members[i].length - values);
        add_numbers(record, "seasons", s->seasons.periods, s->n ? s->seasons.count : 0);
        add_count(record, "spikes", s->ahead.breaks.spikes);
        add_count(record, "shifts", s->ahead.breaks.shifts);
        add_count(record, "special_days", s->special.count);
        add_number(record, "autoregression_share", s->autoregression_share);
        add_number(record, "network_share", s->network_share);
        /* A saved network may have been trained on the very values that would test it. */
        struct scores own =
            job->options.model && s->network_share > 0 ? (struct scores){0} : score(s, p->steps);
        if (own.count == 0)
            continue;
        add_scores(record, own);
        all.errors += own.errors, all.naive_errors += own.naive_errors, all.count += own.count;
        origins = max_size(origins, s->test.origins);
        horizon = max_size(horizon, min_size(p->steps, s->test.horizon));
    }
    if (all.count == 0)
        return;
    struct branch record = add_record(job->fit.report, "backtest");
    add_count(record, "origins", origins);
    add_count(record, "horizon", horizon);
    add_scores(record, all);
}

static const char *place_in(const struct forecast_job *job, const struct series *s, size_t t) {
    return layout_place(job->fit.ctx, &job->panel.layout, job->panel.sources[s->first + t]);
}

static void note_breaks(struct forecast_job *job) {
    const char *target = job->panel.layout.target->name;
    const struct series *spiked = NULL, *shifted = NULL;
    size_t spikes = 0, shifts = 0;
    for (const struct series *s = job->series; s < job->series + job->panel.count; s++) {
        if (s->network_share == 1)
            continue;
        spikes += s->ahead.breaks.spikes, shifts += s->ahead.breaks.shifts;
        spiked = s->ahead.breaks.spikes ? s : spiked;
        shifted = s->ahead.breaks.shifts ? s : shifted;
    }
    if (spiked)
        fit_note(&job->fit, "spikes", target, "%zu odd %s of '%.100s' left out, %s in %s", spikes,
                 spikes > 1 ? "values" : "value", target, spikes > 1 ? "as" : "the one",
                 place_in(job, spiked, spiked->ahead.breaks.last_spike));
    if (shifted)
        fit_note(&job->fit, "level_shift", target, "'%.100s' shifts to a new level %s %s%s", target,
                 shifts > 1 ? "several times, as in" : "in",
                 place_in(job, shifted, shifted->ahead.breaks.last_shift),
                 ", and goes on from there");
}

static void note_adjustments(struct forecast_job *job) {
    const char *target = job->panel.layout.target->name;
    size_t special = 0;
    double held_at = 0;
    for (const struct series *s = job->series; s < job->series + job->panel.count; s++) {
        special += s->special.count;
        if (s->n > 0 && summarise(s->steps, s->ahead.mean).most > s->limits.highest * (1 + 1e-9))
            held_at = s->limits.highest;
    }
    if (special)
        fit_note(&job->fit, "special_days", target,
                 "'%.100s' stands out at %zu steps that return each month or year, and will again",
                 target, special);
    if (held_at > 0)
        fit_note(&job->fit, "share", target,
                 "'%.100s' is taken for a share, and is held at %g where it would go higher",
                 target, held_at);
}

static void note_shortages(struct forecast_job *job) {
    const struct panel *p = &job->panel;
    const char *target = p->layout.target->name;
    size_t missing = 0, tiny = 0, unseasoned = 0;
    const struct seasons *suggested = &job->forecaster.seasons;
    for (size_t i = 0; i < p->count; i++) {
        const struct series *s = &job->series[i];
        size_t values = count_values(p, i);
        missing += p->members[i].length - values;
        tiny += values < 3;
        unseasoned += suggested->count && !season_fits(suggested->periods[0], s->n);
    }
    if (missing)
        fit_note(&job->fit, "missing_steps", target,
                 "'%.100s' has no value at %zu %s, taken as unknown and not as 0", target, missing,
                 missing > 1 ? "steps" : "step");
    if (tiny)
        fit_note(&job->fit, "few_values", target,
                 "%zu of the series have under 3 values, too few to trust", tiny);
    if (unseasoned)
        fit_note(&job->fit, "short_for_season", target,
                 "%s too short to show a season of %.5g steps",
                 p->count > 1 ? "some series are" : "the series is", suggested->periods[0]);
}

void forecast_report(struct forecast_job *job) {
    const struct panel *p = &job->panel;
    struct branch report = job->fit.report, by = add_list(report, "by");
    const char *step = calendar_step_name(job->fit.ctx, &p->calendar);
    for (size_t i = 0; i < p->layout.keys.count; i++)
        add_text(by, NULL, p->layout.keys.columns[i]->name);
    add_text(report, "target", p->layout.target->name);
    if (p->times)
        add_text(report, "time", p->layout.clock.name);
    if (step)
        add_text(report, "step", step);
    add_count(report, "steps", p->steps);
    if (!isnan(job->options.level))
        add_number(report, "level", job->options.level);
    add_series(job);
    note_shortages(job);
    note_breaks(job);
    note_adjustments(job);
}
