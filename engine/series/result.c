/* A forecast's datasets: the steps ahead with their intervals, and the past as it was placed. */
#include "series/job.h"

#include "rbf/intervals/quantiles.h"

#include <string.h>

#define FEWEST_FREEDOM 2.0

/* On the logarithmic scale an interval leans upwards. It is taken as that of a square root, which
 * leans the same way but cannot explode: (1 + r / 2)^2 for a relative deviation r. */
static double bound(const struct baseline *ahead, double mean, double deviation) {
    double lean = mean > 0 ? fmin(fabs(deviation) / mean, 2) / 4 : 0;
    return mean + deviation + ahead->log_share * lean * fabs(deviation);
}

static void write_series(const struct forecast_job *job, const struct series *s, size_t count,
                         double *const *cells, size_t row) {
    double multiple =
        s->n > 1 && count > 1
            ? student_quantile(job->options.level, fmax(s->ahead.freedom, FEWEST_FREEDOM))
            : NAN;
    for (size_t h = s->steps - job->panel.steps; h < s->steps; h++, row++) {
        double mean = s->n ? within_limits(s->limits, s->ahead.mean[h]) : NAN;
        for (size_t j = 0; j < count; j++) {
            double cell =
                j ? bound(&s->ahead, mean, (j == 1 ? -multiple : multiple) * s->ahead.sd[h]) : mean;
            cells[j][row] = within_limits(s->limits, cell);
        }
    }
}

/* The keys and times of some of the panel's rows, with room for three more columns. */
struct frame {
    struct column columns[MOST_KEYS + 4];
    size_t count, rows;
    size_t *key_rows;
    double *times;
};

static radial_status frame_new(radial_context *ctx, size_t rows, struct frame *f) {
    *f = (struct frame){.key_rows = pool_raw(ctx, &ctx->scratch, rows, sizeof *f->key_rows),
                        .times = pool_raw(ctx, &ctx->scratch, rows, sizeof *f->times)};
    return ctx->status;
}

static radial_status frame_label(radial_context *ctx, const struct panel *p, size_t zoned_like,
                                 struct frame *f) {
    const struct series_layout *l = &p->layout;
    for (; f->count < l->keys.count; f->count++)
        f->columns[f->count] = *l->keys.columns[f->count];
    if (f->count)
        TRY(columns_select(ctx, f->columns, f->count, f->key_rows, f->rows));
    return p->times
               ? clock_write(ctx, &l->clock, f->rows, f->times, zoned_like, &f->columns[f->count++])
               : RADIAL_OK;
}

/* Under a name that no earlier column has. */
static double *frame_add(radial_context *ctx, const char *name, struct frame *f) {
    for (size_t j = 0; j < f->count && name; j++)
        if (strcmp(f->columns[j].name, name) == 0)
            name = pool_format(ctx, &ctx->scratch, "%s_bound", name), j = SIZE_MAX;
    return column_new(ctx, name, RADIAL_FLOAT64, f->rows, &f->columns[f->count++]);
}

static const radial_dataset *frame_finish(radial_context *ctx, const struct frame *f,
                                          size_t target) {
    radial_dataset *data =
        ctx->status == RADIAL_OK ? dataset_new(ctx, f->rows, f->columns, f->count) : NULL;
    if (data)
        dataset_set_role(data, target, RADIAL_TARGET);
    return data;
}

static radial_status make_rows(const struct forecast_job *job, radial_forecast *out) {
    radial_context *ctx = job->fit.ctx;
    const struct panel *p = &job->panel;
    const struct member *latest = p->members;
    struct frame f;
    TRY(frame_new(ctx, p->count * p->steps, &f));
    for (const struct member *m = p->members; m < p->members + p->count; m++)
        latest = m->last_time > latest->last_time ? m : latest;
    double shift = p->times ? p->layout.clock.local[latest->last_row] - latest->last_time : 0;
    for (const struct member *m = p->members; m < p->members + p->count; m++) {
        bool like_before = m > p->members && m->last_time == m[-1].last_time;
        for (size_t h = 0; h < p->steps; h++, f.rows++) {
            f.key_rows[f.rows] = m->last_row;
            f.times[f.rows] = like_before ? f.times[f.rows - p->steps]
                                          : panel_time(p, m, m->first + m->length + h) + shift;
        }
    }
    TRY(frame_label(ctx, p, latest->last_row, &f));
    size_t target = f.count, count = isnan(job->options.level) ? 1 : 3;
    const char *const names[] = {p->layout.target->name, "lower", "upper"};
    double *cells[3];
    for (size_t j = 0; j < count; j++)
        cells[j] = frame_add(ctx, names[j], &f);
    TRY(ctx->status);
    for (size_t i = 0; i < p->count; i++) {
        write_series(job, &job->series[i], count, cells, i * p->steps);
        for (size_t h = 0; h < p->steps && job->series[i].n; h++)
            if (!isfinite(cells[0][i * p->steps + h]))
                return fail(ctx, RADIAL_NUMERIC, "the forecast grows beyond all bounds at step %zu",
                            h + 1);
    }
    out->rows = frame_finish(ctx, &f, target);
    return ctx->status;
}

static radial_status make_history(const struct forecast_job *job, radial_forecast *out) {
    radial_context *ctx = job->fit.ctx;
    const struct panel *p = &job->panel;
    struct frame f;
    TRY(frame_new(ctx, p->layout.data->rows, &f));
    for (size_t row = 0; row < p->rows; row++)
        if (!isnan(p->values[row])) {
            f.key_rows[f.rows] = p->sources[row];
            f.times[f.rows++] = p->times ? p->layout.clock.local[p->sources[row]] : 0;
        }
    TRY(frame_label(ctx, p, SIZE_MAX, &f));
    double *cell = frame_add(ctx, p->layout.target->name, &f);
    for (size_t row = 0; cell && row < p->rows; row++)
        if (!isnan(p->values[row]))
            *cell++ = p->values[row];
    out->history = frame_finish(ctx, &f, f.count - 1);
    return ctx->status;
}

radial_status forecast_result(struct forecast_job *job, radial_forecast *out) {
    radial_context *ctx = job->fit.ctx;
    TRY(make_rows(job, out));
    TRY(make_history(job, out));
    out->model = job->net;
    out->report = job->fit.report.value;
    pool_hold(ctx, &out->object.pool, out->rows);
    pool_hold(ctx, &out->object.pool, out->history);
    pool_hold(ctx, &out->object.pool, out->model);
    forecast_report(job);
    job->fit.converged = true;
    return fit_end(&job->fit);
}
