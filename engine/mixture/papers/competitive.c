/* The methods "cl", "fscl" and "rpcl": eqs 3-5 of Sohn and Ansari. */
#include "mixture/papers/competitive.h"

#include "core/argmax.h"
#include "core/linalg.h"
#include "mixture/kmeans.h"

#include <string.h>

enum {
    PRINTED_STEPS = 5000,
    SEEDED_STEPS = 50000,
    STEPS_PER_UNIT = 250,
    TRACE_POINTS = 200,
    TRACE_CELLS = 1 << 15
};
static const double usual_rate = 0.05, expelled_share = 0.02;
/* Seeds already sit among the rows, and take a harder push to expel than a start from outside. */
static const double printed_rival_rate = 0.001, seeded_rival_rate = 0.005, gentle_rival_rate = 1e-4;
/* In variances of the data: far beyond any unit that can still win, and far short of overflow. */
static const double reach = 1e12;

static radial_status check_rate(radial_context *ctx, const char *name, double rate) {
    if (rate > 1)
        return fail(ctx, RADIAL_INVALID, "option '%s' must be from 0 to 1, not %g", name, rate);
    return RADIAL_OK;
}

radial_status competitors_new(struct mixture_job *job, size_t k, const double *means,
                              struct competitors *out) {
    radial_context *ctx = job->fit.ctx;
    size_t d = job->view.inputs;
    double rate = isnan(job->options.rate) ? usual_rate : job->options.rate;
    *out = (struct competitors){
        k,
        d,
        SCRATCH(ctx, double, round_up(k, MAX_LANES) * (d + 1)),
        rate,
        .win = 1,
        .reach = fmin(reach * total_variance(job->profiles, job->view.inputs), 1e300)};
    TRY(check_rate(ctx, "rate", rate));
    if (!(dot(k * d, means, means) < 1e290))
        return fail(ctx, RADIAL_NUMERIC, "the centres start too far from the rows");
    TRY(ctx->status);
    for (size_t j = 0; j < round_up(k, MAX_LANES); j++)
        for (size_t a = 0; a <= d; a++)
            out->units[unit_place(j, d + 1) + a * MAX_LANES] = a == d  ? 1
                                                               : j < k ? means[j * d + a]
                                                                       : 0;
    return RADIAL_OK;
}

void competitors_means(const struct competitors *units, double *means) {
    size_t d = units->d;
    for (size_t j = 0; j < units->k; j++)
        for (size_t a = 0; a < d; a++)
            means[j * d + a] = units->units[unit_place(j, d + 1) + a * MAX_LANES];
}

radial_status compete(struct fit *fit, struct row_stream *stream, size_t end,
                      const struct competitors *units, double *error) {
    while (stream->step < end && !fit->stopped) {
        struct step_batch batch = stream_next(stream, end, units->k * units->d);
        *error += compete_kernels(isa_for_units(fit->ctx->isa, units->k))->learn(units, &batch);
        if (!isfinite(*error))
            return fail(fit->ctx, RADIAL_NUMERIC,
                        "method '%s' overflowed: the rows are too far from the centres",
                        fit->method);
        TRY(fit_poll(fit));
    }
    return RADIAL_OK;
}

/* Where the units were at some steps, which lie closer together early on, when units move fast. */
struct trace {
    size_t count, most;
    double *steps, *means; /* most; most x k x d */
};

static size_t trace_due(const struct trace *trace, const struct row_stream *stream) {
    double part = (double)trace->count / (double)(trace->most - 1);
    double steps = fmin((double)stream->epochs * (double)stream->epoch_steps, 0x1p62);
    return part < 1 ? (size_t)fmax(steps * part * part * part, (double)trace->count) : SIZE_MAX;
}

static void trace_add(struct trace *trace, const struct competitors *units, size_t step) {
    competitors_means(units, trace->means + trace->count * units->k * units->d);
    trace->steps[trace->count++] = (double)step;
}

static radial_status report_trace(struct mixture_job *job, const struct trace *trace, size_t k) {
    size_t d = job->view.inputs;
    double *path = SCRATCH(job->fit.ctx, double, (trace->count * d));
    TRY(job->fit.ctx->status);
    struct branch paths = add_list(job->fit.report, "trace");
    for (size_t j = 0; j < k; j++) {
        for (size_t i = 0; i < trace->count; i++)
            for (size_t a = 0; a < d; a++) {
                const struct feature *input = &job->view.features[a];
                path[i * d + a] = trace->means[(i * k + j) * d + a] / input->scale + input->shift;
            }
        add_matrix(paths, NULL, (radial_matrix){path, trace->count, d});
    }
    add_numbers(job->fit.report, "trace_steps", trace->steps, trace->count);
    return job->fit.ctx->status;
}

static radial_status learn(struct mixture_job *job, struct row_stream *stream,
                           const struct competitors *units) {
    struct fit *fit = &job->fit;
    size_t cells = units->k * units->d;
    size_t most = max_size(2, min_size(TRACE_POINTS, TRACE_CELLS / cells));
    struct trace trace = {0, most, SCRATCH(fit->ctx, double, most),
                          SCRATCH(fit->ctx, double, (most * cells))};
    TRY(fit->ctx->status);
    trace_add(&trace, units, 0);
    for (double last = INFINITY;
         fit->iterations < stream->epochs && !fit->stopped && !fit->converged;) {
        size_t begin = stream->step;
        double error = 0;
        for (size_t end = begin + stream->epoch_steps; stream->step < end && !fit->stopped;) {
            size_t due = trace_due(&trace, stream);
            TRY(compete(fit, stream, min_size(due, end), units, &error));
            if (stream->step == due)
                trace_add(&trace, units, due);
        }
        error /= (double)(stream->step - begin);
        fit->converged = fabs(error - last) < fit_tolerance(fit, 0) * error;
        last = error;
        TRY(fit_step(fit, units->k, error));
    }
    fit->converged |= job->options.fit.iterations == SIZE_MAX; /* the whole schedule has run */
    if (trace.steps[trace.count - 1] < (double)stream->step)
        trace_add(&trace, units, stream->step);
    return report_trace(job, &trace, units->k);
}

/* A unit is expelled if it is the nearest, by plain distance, to almost no rows. The count of its
 * wins cannot tell, since the frequency term lets even a distant unit win now and then. */
static radial_status expel(struct mixture_job *job, struct surplus surplus, struct centres end,
                           struct components *out) {
    radial_context *ctx = job->fit.ctx;
    const struct view *view = &job->view;
    size_t d = view->inputs;
    size_t kept = 0;
    const double *weights = end.weights;
    double heaviest = weights[argmax(weights, surplus.k, 1)];
    struct branch expelled = add_list(job->fit.report, "expelled");
    for (size_t j = 0; j < surplus.k; j++) {
        bool dropped = weights[j] < fmin(surplus.least_share * view->weight, heaviest);
        if (dropped || weights[j] == 0)
            add_count(expelled, NULL, j + 1);
        if (!dropped && weights[j] == 0)
            fit_note(&job->fit, "dead_unit", NULL, "unit %zu is the nearest to no row", j + 1);
        if (!dropped)
            memmove(end.means + kept++ * d, end.means + j * d, d * sizeof(double));
    }
    note_surplus(job, surplus, kept);
    end.k = kept;
    if (kept < surplus.k) /* the push has also moved the others off their clusters */
        TRY(lloyd_step(ctx, view, NULL, &end));
    return finish_centres(job, kept, end.means, end.error, out);
}

/* Too hard a push drives every unit out, and leaves a larger error than the start or no clusters.
 */
static radial_status check_stayed(struct mixture_job *job, const struct competitors *units,
                                  const double *start, double error) {
    const struct view *view = &job->view;
    double before = 0;
    if (units->rival_rate == 0 ||
        error <= 4 * total_variance(job->profiles, view->inputs) * view->weight)
        return RADIAL_OK;
    TRY(measure_centres(job->fit.ctx, view, units->k, start, NULL, &before));
    if (error <= before)
        return RADIAL_OK;
    return fail(job->fit.ctx, RADIAL_NUMERIC,
                "method 'rpcl' expelled every unit: lower 'rival_rate' from %g", units->rival_rate);
}

static double choose_rival_rate(const struct mixture_job *job) {
    if (!isnan(job->options.rival_rate))
        return job->options.rival_rate;
    return job->options.k    ? gentle_rival_rate
           : job->init.means ? printed_rival_rate
                             : seeded_rival_rate;
}

radial_status fit_competitive(struct mixture_job *job, struct components *out) {
    radial_context *ctx = job->fit.ctx;
    bool has_rival = strcmp(job->fit.method, "rpcl") == 0;
    struct surplus surplus = {job->k};
    if (has_rival)
        TRY(choose_surplus(job, expelled_share, &surplus));

    struct row_stream stream;
    struct competitors units;
    struct centres end;
    double *start = NULL;
    TRY(centres_new(ctx, surplus.k, job->view.inputs, NULL, &end));
    TRY(stream_new(job, surplus.k, has_rival ? SCHEDULE_CONSTANT : SCHEDULE_LINEAR, &stream));
    TRY(start_means(job, surplus.k, &stream.random, &start));
    TRY(competitors_new(job, surplus.k, start, &units));
    units.win = strcmp(job->fit.method, "cl") != 0;
    units.rival_rate = has_rival ? choose_rival_rate(job) : 0;
    TRY(check_rate(ctx, "rival_rate", units.rival_rate));
    size_t steps = max_size(has_rival && job->init.means ? PRINTED_STEPS : SEEDED_STEPS,
                            STEPS_PER_UNIT * surplus.k);
    stream.epochs = fit_iterations(&job->fit, (steps - 1) / stream.epoch_steps + 1);

    TRY(learn(job, &stream, &units));
    competitors_means(&units, end.means);
    TRY(measure_centres(ctx, &job->view, end.k, end.means, end.weights, &end.error));
    TRY(check_stayed(job, &units, start, end.error));
    return expel(job, surplus, end, out);
}
