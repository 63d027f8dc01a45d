#include "rbf/train/descent.h"

#include "core/linalg.h"
#include "core/minimise.h"

#include <string.h>

radial_status variables_new(const struct rbf_job *job, const struct draft *draft,
                            struct freedom freedom, struct variables *out) {
    radial_context *ctx = job->fit.ctx;
    size_t size = nonlinear_count(&draft->net), d = draft->net.d;
    *out = (struct variables){
        .values = SCRATCH(ctx, double, size),
        .gradient = SCRATCH(ctx, double, size),
        .places = SCRATCH(ctx, size_t, size),
        .start = pool_copy(ctx, &ctx->scratch, draft->nonlinear, size, sizeof(double)),
        .gains = SCRATCH(ctx, double, size),
        .full_gradient = SCRATCH(ctx, double, size)};
    TRY(ctx->status);
    for (size_t row = 0; row <= 2 * draft->net.units; row++) {
        bool is_center = row % 2 == 1;
        if (!(is_center ? freedom.centers : row == 0 ? freedom.shared_scales : freedom.own_scales))
            continue;
        for (size_t a = 0, i = row * d; a < d; a++, i++) {
            out->count += is_center || !freedom.round || a == 0;
            out->places[i] = out->count - 1;
            out->gains[i] = row > 0 ? 1 : freedom.own_scales ? 0.7 : 0.3;
            if (is_center) /* half the unit's width, unless that is far beyond the data */
                out->gains[i] = fmin(exp(-draft->nonlinear[a] - draft->nonlinear[i + d]),
                                     1.5 * sqrt((double)d * job->profiles[a].variance)) /
                                2;
        }
    }
    return RADIAL_OK;
}

void variables_apply(const struct variables *v, const double *values, struct draft *draft) {
    for (size_t i = 0; i < nonlinear_count(&draft->net); i++)
        draft->nonlinear[i] = v->start[i] + v->gains[i] * values[v->places[i]];
}

radial_status variables_gradient(radial_context *ctx, const struct view *view,
                                 const struct draft *draft, struct variables *v) {
    TRY(draft_gradient(ctx, view, draft, v->full_gradient));
    memset(v->gradient, 0, v->count * sizeof *v->gradient);
    for (size_t i = 0; i < nonlinear_count(&draft->net); i++)
        v->gradient[v->places[i]] += v->gains[i] * v->full_gradient[i];
    return RADIAL_OK;
}

/* Enough rows to settle the weights; more would make a step slower but hardly better. */
static size_t count_batches(const struct view *view, const struct network *net) {
    return max_size(1, view->rows / max_size(768, 12 * net->units));
}

static radial_status take_batch(radial_context *ctx, const struct view *view, size_t batches,
                                size_t step, struct view *out) {
    size_t first = view->rows * (step % batches) / batches;
    return view_slice(ctx, view, first, view->rows * (step % batches + 1) / batches - first, out);
}

radial_status descend_adam(struct rbf_job *job, struct course course, struct draft *draft) {
    enum { TUNE_EVERY = 15 };
    const double RATE = 0.1, MOMENTUM = 0.85, MEMORY = 0.9, NEGLIGIBLE = 1e-3;
    radial_context *ctx = job->fit.ctx;
    struct pool entry = ctx->scratch;
    struct variables v;
    TRY(variables_new(job, draft, course.freedom, &v));
    double *means = SCRATCH(ctx, double, v.count);
    double *squares = SCRATCH(ctx, double, v.count);
    size_t batches = count_batches(course.view, &draft->net);
    size_t steps = (size_t)((double)course.steps * fmin(2, sqrt((double)batches)));
    for (size_t step = 0; step < steps && v.count > 0 && !job->fit.stopped; step++) {
        struct pool mark = ctx->scratch;
        struct view batch;
        TRY(take_batch(ctx, course.view, batches, step, &batch));
        variables_apply(&v, v.values, draft);
        TRY(draft_solve(ctx, &batch, step % TUNE_EVERY == 0, draft));
        if (isinf(draft->ridge.objective) || job->fit.stopped)
            break;
        TRY(variables_gradient(ctx, &batch, draft, &v));
        double rate = RATE * fmin(1, 2 * (1 - (double)step / (double)steps)) *
                      sqrt(1 - pow(MEMORY, (double)step + 1)) /
                      (1 - pow(MOMENTUM, (double)step + 1));
        for (size_t i = 0; i < v.count; i++) {
            means[i] += (1 - MOMENTUM) * (v.gradient[i] - means[i]);
            squares[i] += (1 - MEMORY) * (v.gradient[i] * v.gradient[i] - squares[i]);
            v.values[i] -= rate * means[i] / (sqrt(squares[i]) + NEGLIGIBLE);
        }
        pool_rewind(&ctx->scratch, mark);
        TRY(fit_poll(&job->fit));
    }
    pool_rewind(&ctx->scratch, entry);
    return ctx->status;
}

bool course_goes_on(struct fit *fit, struct course *course, const struct draft *draft,
                    double gain) {
    bool converged = gain < course->tolerance * course->view->weight;
    course->steps = converged ? 0 : course->steps - 1;
    if (course->reports)
        fit->converged = converged;
    radial_status status =
        course->reports ? fit_step(fit, draft->net.units, draft->ridge.error) : fit_poll(fit);
    return status == RADIAL_OK && course->steps > 0 && !fit->stopped;
}

struct problem {
    struct fit *fit;
    struct course course;
    struct draft *draft;
    struct variables variables;
    double last; /* the objective after the previous step */
};

static double evaluate(void *user, const double *values, double *gradient) {
    struct problem *p = user;
    struct variables *v = &p->variables;
    variables_apply(v, values, p->draft);
    if (draft_solve(p->fit->ctx, p->course.view, false, p->draft) != RADIAL_OK ||
        p->draft->ridge.gave_up ||
        variables_gradient(p->fit->ctx, p->course.view, p->draft, v) != RADIAL_OK)
        return INFINITY;
    for (size_t i = 0; i < v->count; i++)
        gradient[i] = v->gradient[i] + 2 * values[i];
    return p->draft->ridge.objective + dot(v->count, values, values);
}

static bool goes_on(void *user, double objective) {
    struct problem *p = user;
    double gain = p->last - objective;
    p->last = objective;
    return course_goes_on(p->fit, &p->course, p->draft, gain);
}

/* The penalties are tuned between runs, since each run needs an objective that keeps still. */
radial_status descend_lbfgs(struct rbf_job *job, struct course course, struct draft *draft) {
    enum { RUN = 100 };
    struct fit *fit = &job->fit;
    struct problem p = {fit, course, draft};
    struct variables *v = &p.variables;
    TRY(variables_new(job, draft, course.freedom, v));
    while (v->count > 0 && p.course.steps > 0 && !fit->stopped) {
        p.last = INFINITY;
        TRY(draft_solve(fit->ctx, course.view, true, draft));
        TRY(minimise(fit->ctx, &(struct objective){v->count, evaluate, goes_on, &p}, RUN,
                     v->values));
        variables_apply(v, v->values, draft);
        if (isinf(p.last)) { /* not one step went downhill */
            fit->converged |= course.reports;
            break;
        }
    }
    return RADIAL_OK;
}
