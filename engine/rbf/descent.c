#include "rbf/descent.h"

#include "core/linalg.h"
#include "core/minimise.h"

#include <string.h>

radial_status variables_new(const struct rbf_job *job, const struct draft *draft,
                            struct freedom freedom, struct variables *out) {
    radial_context *ctx = job->fit.ctx;
    size_t size = shape_count(&draft->net), d = draft->net.d;
    *out = (struct variables){.values = SCRATCH(ctx, double, size),
                              .gradient = SCRATCH(ctx, double, size),
                              .places = SCRATCH(ctx, size_t, size),
                              .start =
                                  pool_copy(ctx, &ctx->scratch, draft->shape, size, sizeof(double)),
                              .gains = SCRATCH(ctx, double, size),
                              .shape_gradient = SCRATCH(ctx, double, size)};
    TRY(ctx->status);
    for (size_t i = 0; i < size; i++) {
        size_t a = i % d;
        bool is_center = i / d % 2 == 1;
        if (!(is_center ? freedom.centers : i < d ? freedom.shared_scales : freedom.own_scales))
            continue;
        out->count += is_center || !freedom.round || a == 0;
        out->places[i] = out->count - 1;
        if (is_center) {
            double width = exp(-draft->shape[a] - draft->shape[i + d]);
            out->gains[i] = 0.5 * fmin(width, 1.5 * sqrt((double)d * job->profiles[a].variance));
        } else {
            out->gains[i] = i < d && freedom.own_scales ? 0.3 : 1;
        }
    }
    return RADIAL_OK;
}

radial_status variables_apply(radial_context *ctx, const struct view *view,
                              const struct variables *v, const double *values,
                              struct draft *draft) {
    for (size_t i = 0; i < shape_count(&draft->net); i++)
        draft->shape[i] = v->start[i] + v->gains[i] * values[v->places[i]];
    return draft_solve(ctx, view, false, draft);
}

radial_status variables_gradient(radial_context *ctx, const struct view *view,
                                 const struct draft *draft, struct variables *v) {
    TRY(draft_gradient(ctx, view, draft, v->shape_gradient));
    memset(v->gradient, 0, v->count * sizeof *v->gradient);
    for (size_t i = 0; i < shape_count(&draft->net); i++)
        v->gradient[v->places[i]] += v->gains[i] * v->shape_gradient[i];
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

radial_status descend_adam(struct rbf_job *job, const struct view *view, struct freedom freedom,
                           size_t steps, struct draft *draft) {
    const double RATE = 0.1, MOMENTUM = 0.85, MEMORY = 0.9;
    radial_context *ctx = job->fit.ctx;
    struct pool entry = ctx->scratch;
    struct variables v;
    TRY(variables_new(job, draft, freedom, &v));
    double *means = SCRATCH(ctx, double, v.count);
    double *squares = SCRATCH(ctx, double, v.count);
    size_t batches = count_batches(view, &draft->net);
    steps = (size_t)((double)steps * fmin(2, pow((double)batches, 0.5)));
    for (size_t step = 0; step < steps && v.count > 0 && !job->fit.stopped; step++) {
        struct pool mark = ctx->scratch;
        struct view batch;
        TRY(take_batch(ctx, view, batches, step, &batch));
        TRY(step == 0 ? draft_solve(ctx, &batch, true, draft)
                      : variables_apply(ctx, &batch, &v, v.values, draft));
        if (isinf(draft->ridge.objective))
            break;
        TRY(variables_gradient(ctx, &batch, draft, &v));
        double rate = RATE * fmin(1, 2 * (1 - (double)step / (double)steps)) *
                      sqrt(1 - pow(MEMORY, (double)step + 1)) /
                      (1 - pow(MOMENTUM, (double)step + 1));
        for (size_t i = 0; i < v.count; i++) {
            means[i] += (1 - MOMENTUM) * (v.gradient[i] - means[i]);
            squares[i] += (1 - MEMORY) * (v.gradient[i] * v.gradient[i] - squares[i]);
            v.values[i] -= rate * means[i] / (sqrt(squares[i]) + 1e-3);
        }
        pool_rewind(&ctx->scratch, mark);
        TRY(fit_poll(&job->fit));
    }
    pool_rewind(&ctx->scratch, entry);
    return ctx->status;
}

struct problem {
    struct fit *fit;
    const struct view *view;
    struct draft *draft;
    struct variables variables;
    size_t iterations;
    double last; /* the objective after the previous iteration */
};

static double evaluate(void *user, const double *values, double *gradient) {
    struct problem *p = user;
    struct variables *v = &p->variables;
    if (variables_apply(p->fit->ctx, p->view, v, values, p->draft) != RADIAL_OK ||
        variables_gradient(p->fit->ctx, p->view, p->draft, v) != RADIAL_OK)
        return INFINITY;
    for (size_t i = 0; i < v->count; i++)
        gradient[i] = v->gradient[i] + 2 * values[i];
    return p->draft->ridge.objective + dot(v->count, values, values);
}

static bool goes_on(void *user, double objective) {
    struct problem *p = user;
    struct fit *fit = p->fit;
    fit->converged = p->last - objective < fit_tolerance(fit, 1e-6) * p->view->weight;
    p->last = objective;
    return fit_step(fit, p->draft->net.units, p->draft->ridge.error) == RADIAL_OK &&
           !fit->converged && !fit->stopped && fit->iterations < p->iterations;
}

/* The penalties are tuned between runs, since each run needs an objective that keeps still. */
radial_status descend_lbfgs(struct rbf_job *job, const struct view *view, struct freedom freedom,
                            struct draft *draft) {
    enum { RUN = 100 };
    struct fit *fit = &job->fit;
    struct problem p = {fit, view, draft, .iterations = fit_iterations(fit, 5 * RUN)};
    struct variables *v = &p.variables;
    TRY(variables_new(job, draft, freedom, v));
    fit->converged = v->count == 0;
    while (!fit->converged && !fit->stopped && fit->iterations < p.iterations) {
        size_t before = fit->iterations;
        p.last = INFINITY;
        TRY(draft_solve(fit->ctx, view, true, draft));
        TRY(minimise(fit->ctx, &(struct objective){v->count, evaluate, goes_on, &p}, RUN,
                     v->values));
        TRY(variables_apply(fit->ctx, view, v, v->values, draft));
        fit->converged |= fit->iterations == before;
    }
    return RADIAL_OK;
}
