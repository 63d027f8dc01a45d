#include "rbf/select/relevance.h"

#include "core/argmax.h"
#include "rbf/select/fine_tune.h"

#include <string.h>

/* The width, in standard deviations, of a unit along an input that it ignores. */
static const double BLIND_WIDTH = 1e12;

static radial_status narrow_view(radial_context *ctx, const bool *idle, struct view *view) {
    const struct feature *all = view->features;
    size_t d = view->inputs, kept = 0;
    view->features = SCRATCH(ctx, struct feature, d + view->targets);
    TRY(ctx->status);
    for (size_t a = 0; a < d + view->targets; a++)
        if (a >= d || !idle[a])
            view->features[kept++] = all[a];
    view->inputs = kept - view->targets;
    return RADIAL_OK;
}

/* Lets the job see what the committee does, or else puts it back. */
static void exchange_inputs(struct rbf_job *job, struct smooth *smooth) {
    struct smooth former = *smooth;
    smooth->view = job->view;
    smooth->profiles = job->profiles;
    job->view = former.view;
    job->profiles = former.profiles;
}

/* Searches on those inputs of `wide` that are not idle. */
static radial_status search_without(struct rbf_job *job, const struct plan *plan,
                                    const struct smooth *wide, const bool *idle,
                                    struct smooth *out) {
    radial_context *ctx = job->fit.ctx;
    size_t d = wide->view.inputs, width = d + wide->view.targets;
    struct folds *folds = pool_copy(ctx, &ctx->scratch, wide->committee.folds, 1, sizeof *folds);
    *out = (struct smooth){SCRATCH(ctx, size_t, width), wide->view,
                           SCRATCH(ctx, struct profile, width)};
    TRY(narrow_view(ctx, idle, &out->view));
    TRY(narrow_view(ctx, idle, &folds->validation));
    for (size_t a = 0, kept = 0; a < width; a++)
        if (a >= d || !idle[a]) {
            out->inputs[kept] = wide->inputs ? wide->inputs[a] : a;
            out->profiles[kept++] = wide->profiles[a];
        }
    exchange_inputs(job, out);
    if (folds_gather(job, folds) == RADIAL_OK &&
        committee_begin(job, plan, folds, &out->committee) == RADIAL_OK)
        committee_grow(job, plan, &out->committee);
    exchange_inputs(job, out);
    return ctx->status;
}

static radial_status find_least_used(const struct rbf_job *job, const struct network *guide,
                                     bool *idle) {
    double *uses = SCRATCH(job->fit.ctx, double, guide->d);
    TRY(job->fit.ctx->status);
    for (size_t a = 0; a < guide->d; a++) {
        uses[a] = network_reliance(guide, a) * job->profiles[a].variance;
        idle[a] = true;
    }
    for (size_t i = 0; i < MOST_SMOOTH_INPUTS; i++) {
        size_t most = argmax(uses, guide->d, 1);
        idle[most] = false;
        uses[most] = -1;
    }
    return RADIAL_OK;
}

static radial_status find_idle(const struct rbf_job *job, const struct committee *committee,
                               bool *idle, size_t *count) {
    radial_context *ctx = job->fit.ctx;
    const struct view *rows = &committee->folds->validation;
    struct pool mark = ctx->scratch;
    struct view permuted, others;
    size_t *order = SCRATCH(ctx, size_t, rows->rows);
    struct random random = random_stream(job->options.fit.seed, 2);
    TRY(view_slice(ctx, rows, 0, rows->rows, &permuted));
    random_order(&random, order, rows->rows);
    TRY(view_gather(ctx, rows, order, rows->rows, &others));
    for (size_t a = 0; a < rows->inputs; a++) {
        struct pool before = ctx->scratch;
        struct score score;
        permuted.features[a] = others.features[a];
        TRY(committee_score(job, committee, &permuted, &score));
        permuted.features[a] = rows->features[a];
        idle[a] = score_margin(&committee->score, &score) < IDLE_ERRORS;
        *count += idle[a];
        pool_rewind(&ctx->scratch, before);
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

static radial_status try_fewer_inputs(struct rbf_job *job, const struct plan *plan,
                                      struct smooth *smooth, bool *idle) {
    size_t d = smooth->view.inputs, count = 0;
    struct smooth fewer;
    TRY(find_idle(job, &smooth->committee, idle, &count));
    if (count == d || 4 * count < d) /* too few to be worth another search */
        return RADIAL_OK;
    TRY(search_without(job, plan, smooth, idle, &fewer));
    if (score_margin(&fewer.committee.score, &smooth->committee.score) > 1)
        *smooth = fewer;
    return RADIAL_OK;
}

radial_status search_smooth(struct rbf_job *job, const struct plan *plan,
                            const struct committee *first, const struct network *guide,
                            struct smooth *out) {
    bool *idle = SCRATCH(job->fit.ctx, bool, job->view.inputs);
    struct smooth all = *out = (struct smooth){NULL, job->view, job->profiles, *first};
    TRY(job->fit.ctx->status);
    if (guide && guide->d > MOST_SMOOTH_INPUTS) {
        TRY(find_least_used(job, guide, idle));
        TRY(search_without(job, plan, &all, idle, out));
    } else {
        TRY(committee_grow(job, plan, &out->committee));
    }
    bool may_narrow =
        out->view.inputs > 1 && plan->place && plan->freedom.own_scales && !plan->freedom.round;
    bool is_behind = plan->rival > 0 && !out->committee.has_detail &&
                     out->committee.score.value > FAR_BEHIND * plan->rival;
    if (may_narrow && !is_behind && !job->fit.stopped)
        TRY(try_fewer_inputs(job, plan, out, idle));
    exchange_inputs(job, out);
    fine_tune(job, plan, &out->committee);
    exchange_inputs(job, out);
    return job->fit.ctx->status;
}

bool *inputs_read(const struct rbf_job *job, const struct smooth *smooth) {
    bool *is_read = smooth->inputs ? SCRATCH(job->fit.ctx, bool, job->view.inputs) : NULL;
    for (size_t a = 0; is_read && a < smooth->view.inputs; a++)
        is_read[smooth->inputs[a]] = true;
    return is_read;
}

static radial_status widen(const struct rbf_job *job, const size_t *inputs, struct network narrow,
                           struct network *out) {
    size_t d = job->view.inputs, outputs = narrow.outputs;
    *out = narrow;
    out->d = d;
    TRY(network_allocate(job->fit.ctx, &job->fit.ctx->scratch, out));
    memcpy(out->weights, narrow.weights, (narrow.units + 1) * outputs * sizeof(double));
    for (size_t i = 0; i < narrow.units * d; i++)
        out->widths[i] = BLIND_WIDTH;
    for (size_t a = 0; a < narrow.d; a++) {
        memcpy(out->slopes + inputs[a] * outputs, narrow.slopes + a * outputs,
               outputs * sizeof(double));
        for (size_t j = 0; j < narrow.units; j++) {
            out->centers[j * d + inputs[a]] = narrow.centers[j * narrow.d + a];
            out->widths[j * d + inputs[a]] = narrow.widths[j * narrow.d + a];
        }
    }
    return RADIAL_OK;
}

radial_status smooth_network(struct rbf_job *job, const struct plan *plan, struct smooth *smooth,
                             struct network *out) {
    exchange_inputs(job, smooth);
    committee_refit(job, plan, &smooth->committee, out);
    exchange_inputs(job, smooth);
    TRY(job->fit.ctx->status);
    return smooth->inputs ? widen(job, smooth->inputs, *out, out) : RADIAL_OK;
}
