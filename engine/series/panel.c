#include "series/panel.h"

#include "features/gross.h"

#define OFF_STEP 0.3 /* a time this far from a whole step is uneven */

enum {
    MOST_ROWS_AHEAD = 100000000,
    MOST_STEPS_PER_ROW = 100, /* beyond the first million steps */
    STRAY_ROWS = 2,
    FEWEST_FOR_STRAY = 8,
};

/* A mistyped year would be taken for the present, or stretch the series to many times its length.
 * It shows as a row or two that lie further from the rest than those span. Reorders the times. */
static radial_status refuse_strays(radial_context *ctx, const struct panel *p, size_t count,
                                   double *times) {
    const size_t *rows = p->layout.groups.rows;
    double share = (STRAY_ROWS + 0.5) / (double)count;
    double least = select_quantile(count, times, share),
           most = select_quantile(count, times, 1 - share);
    double margin = 2 * (most - least) + 24 * p->calendar.step;
    for (size_t i = 0; i < count; i++)
        if (p->times[rows[i]] > most + margin || p->times[rows[i]] < least - margin)
            return fail(ctx, RADIAL_INVALID,
                        "column '%.100s': the time in %s lies far from all the others; mend it, or "
                        "leave that row out",
                        p->layout.clock.name, layout_place(ctx, &p->layout, rows[i]));
    return RADIAL_OK;
}

static radial_status fit_calendar(radial_context *ctx, struct panel *p) {
    const struct groups *g = &p->layout.groups;
    size_t count = g->starts[g->count], gap_count = 0;
    struct pool mark = ctx->scratch;
    double *times = pool_raw(ctx, &ctx->scratch, count, 2 * sizeof *times);
    TRY(ctx->status);
    double *gaps = times + count;
    for (size_t i = 0; i < g->count; i++)
        for (size_t t = g->starts[i]; t < g->starts[i + 1]; t++) {
            times[t] = p->times[g->rows[t]];
            if (t > g->starts[i] && times[t] > times[t - 1])
                gaps[gap_count++] = times[t] - times[t - 1];
        }
    p->calendar = calendar_fit(p->layout.clock.kind, count, times, gap_count, gaps);
    if (count >= FEWEST_FOR_STRAY)
        TRY(refuse_strays(ctx, p, count, times));
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

static radial_status measure_members(radial_context *ctx, struct panel *p) {
    const struct groups *g = &p->layout.groups;
    double rows = 0;
    p->members = SCRATCH(ctx, struct member, p->count);
    TRY(ctx->status);
    for (size_t i = 0; i < p->count; i++) {
        size_t first = g->rows[g->starts[i]], last = g->rows[g->starts[i + 1] - 1];
        double length =
            p->times ? 1 + round(calendar_steps(&p->calendar, p->times[first], p->times[last]))
                     : (double)(g->starts[i + 1] - g->starts[i]);
        if (!(rows + length < 1e6 + MOST_STEPS_PER_ROW * (double)p->layout.data->rows))
            return fail(ctx, RADIAL_INVALID,
                        "the times in column '%.100s' are too uneven: over %d steps would be "
                        "missing for each row. Total or average the rows by a longer step",
                        p->layout.clock.name, MOST_STEPS_PER_ROW);
        p->members[i] = (struct member){(size_t)rows + i * p->steps, (size_t)fmax(1, length), last,
                                        p->times ? p->times[last] : 0};
        rows += fmax(1, length);
    }
    p->rows = (size_t)rows + p->count * p->steps;
    return RADIAL_OK;
}

/* Rows that fall on one step are averaged. Counts those that are off their step. */
static radial_status place_member(radial_context *ctx, struct panel *p, size_t index,
                                  size_t *uneven) {
    const struct groups *g = &p->layout.groups;
    const struct member *m = &p->members[index];
    double shared = 0;
    for (size_t i = g->starts[index], before = SIZE_MAX; i < g->starts[index + 1]; i++) {
        size_t row = g->rows[i], end = m->length - 1;
        double back = p->times ? calendar_steps(&p->calendar, p->times[row], m->last_time)
                               : (double)(g->starts[index + 1] - 1 - i);
        size_t at = m->first + end - (size_t)clamp(round(back), 0, (double)end);
        double value = column_number(p->layout.target, row);
        if (isinf(value))
            return fail_infinite(ctx, p->layout.target->name, row);
        *uneven += fabs(back - round(back)) > OFF_STEP;
        p->sources[at] = row;
        if (isnan(value) || value == p->missing_code)
            continue;
        shared = at == before ? shared + 1 : 1;
        p->values[at] = shared > 1 ? p->values[at] + (value - p->values[at]) / shared : value;
        before = at;
    }
    return RADIAL_OK;
}

static radial_status place(radial_context *ctx, struct panel *p, const double *times,
                           size_t *uneven) {
    p->times = times;
    if (times)
        TRY(fit_calendar(ctx, p));
    TRY(measure_members(ctx, p));
    p->values = pool_raw(ctx, &ctx->scratch, p->rows, sizeof *p->values);
    p->sources = pool_raw(ctx, &ctx->scratch, p->rows, sizeof *p->sources);
    TRY(ctx->status);
    for (size_t row = 0; row < p->rows; row++)
        p->values[row] = NAN, p->sources[row] = SIZE_MAX;
    for (size_t i = 0; i < p->count; i++)
        TRY(place_member(ctx, p, i, uneven));
    return RADIAL_OK;
}

/* The mean change over a day or a week: clocks change at weekends, which may have no shape. */
static double cyclic_change(const struct panel *p) {
    size_t day = (size_t)calendar_seasons(&p->calendar).periods[0];
    double sum = 0, count = 0;
    for (size_t lag = day; lag <= 7 * day && day > 0; lag += 6 * day)
        for (size_t row = lag; row < p->rows; row++) {
            double change = fabs(p->values[row] - p->values[row - lag]);
            sum += isnan(change) ? 0 : change;
            count += !isnan(change);
        }
    return sum / count;
}

/* A price may well go to 999, and a lone 9999 is a spike; so only the floats' fill value is high.
 */
double code_for_no_data(const struct column *column, size_t rows) {
    double code = find_missing_code(column, rows);
    return code < 0 || code > 1e20 ? code : NAN;
}

radial_status panel_place(struct fit *fit, size_t steps, struct panel *p) {
    radial_context *ctx = fit->ctx;
    const struct clock *clock = &p->layout.clock;
    size_t uneven = 0;
    p->count = p->layout.groups.count;
    p->steps = steps;
    if (p->count == 0)
        return fail(ctx, RADIAL_INVALID, "there are no rows to forecast from");
    if (steps > MOST_ROWS_AHEAD / p->count)
        return fail(ctx, RADIAL_INVALID,
                    "a forecast has at most %d rows, not %zu steps of %zu series", MOST_ROWS_AHEAD,
                    steps, p->count);
    p->missing_code = code_for_no_data(p->layout.target, p->layout.data->rows);
    if (!isnan(p->missing_code))
        fit_note(fit, "missing_code", p->layout.target->name,
                 "%g in '%.100s' is taken for a code for no data", p->missing_code,
                 p->layout.target->name);
    TRY(place(ctx, p, clock->local, &uneven));
    /* People keep to the local clock when it changes, but the sun and machines do not. */
    if (clock->universal != clock->local && p->calendar.step < DAY_SECONDS &&
        !p->calendar.days_open) {
        struct panel steady = *p;
        TRY(place(ctx, &steady, clock->universal, &(size_t){0}));
        *p = cyclic_change(p) < cyclic_change(&steady) ? *p : steady;
    }
    if (uneven)
        fit_note(fit, "uneven_times", clock->name,
                 "the times in '%.100s' are uneven: %zu rows were moved to the nearest step, and "
                 "those on one step were averaged",
                 clock->name, uneven);
    return ctx->status;
}
