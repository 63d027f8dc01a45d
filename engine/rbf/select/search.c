/*
 * The growth of smooth units. Each stage
 *
 *     proposes  twice the units, or for fine structure new ones on a k-means partition;
 *     refits    every member, by Adam on the objective of ridge.h;
 *     accepts   them if L(k) < (1 - tolerance) times the least so far, with L(k) as in score.h.
 */
#include "rbf/select/search.h"

#include "rbf/select/neighbours.h"
#include "rbf/train/outputs.h"

#include <string.h>

size_t usual_top(size_t rows) {
    size_t affordable = rows < AMPLE_ROWS ? MOST_UNITS : 2 * MOST_UNITS;
    return min_size(affordable, max_size(rows / ROWS_FOR_A_UNIT, min_size((rows + 1) / 2, 16)));
}

radial_status plan_new(struct rbf_job *job, struct plan *plan) {
    const radial_rbf_options *options = &job->options;
    size_t rows = folds_sample_size(job->view.rows, view_width(&job->view));
    size_t given = job->centers.means ? job->centers.k : options->init ? job->init.units : 0;
    size_t units = given ? given : options->units;
    size_t budget = options->max_units ? options->max_units : SIZE_MAX;
    job->tail = job->tail == TAIL_COUNT ? TAIL_LINEAR : job->tail;
    *plan = (struct plan){
        .steps = STAGE_STEPS,
        .top = units ? units : min_size(usual_top(rows), budget),
        .exact = !given && units,
        .budget = budget,
        .place = given ? NULL : centers_on_errors,
        .freedom = {true, !job->width, !job->width, .round = !fit_scales(&job->fit, true)},
        .reports = true};
    if (given && options->units && options->units != given)
        return fail(job->fit.ctx, RADIAL_INVALID, "option 'units' is %zu, but 'init' has %zu",
                    options->units, given);
    if (units > budget)
        return fail(job->fit.ctx, RADIAL_INVALID,
                    "there are to be %zu units, but 'max_units' is %zu", units, budget);
    if (!given && units > job->view.rows)
        return fail(job->fit.ctx, RADIAL_INVALID, "there are to be %zu units, but only %zu rows",
                    units, job->view.rows);
    return RADIAL_OK;
}

static size_t units_of(const struct committee *committee) {
    return committee->drafts[0].net.units;
}

/* Each block's outputs by the first or the second member that it was held out from. */
static radial_status predict_blocks(radial_context *ctx, const struct committee *c,
                                    const struct view *rows, size_t which, double **out) {
    size_t members = c->folds->members;
    *out = SCRATCH(ctx, double, (rows->rows * rows->targets));
    for (size_t block = 0; block < members; block++) {
        size_t first = block_start(c->folds, block);
        struct view view;
        double *outputs = NULL;
        TRY(view_slice(ctx, rows, first, block_start(c->folds, block + 1) - first, &view));
        TRY(network_outputs(ctx, &c->drafts[(block + which) % members].net, &view, &outputs));
        memcpy(*out + first * rows->targets, outputs, view.rows * rows->targets * sizeof *outputs);
    }
    return RADIAL_OK;
}

radial_status committee_score(const struct rbf_job *job, const struct committee *committee,
                              const struct view *rows, struct score *out) {
    radial_context *ctx = job->fit.ctx;
    double *outputs[2];
    TRY(score_new(ctx, job->classifies ? &brier_loss : &squared_loss, rows, out));
    struct pool mark = ctx->scratch;
    for (size_t which = 0; which < 2; which++)
        TRY(predict_blocks(ctx, committee, rows, which, &outputs[which]));
    score_pair(out, outputs[0], outputs[1], committee->averaged);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

double least_gain(const struct rbf_job *job) {
    return fit_tolerance(&job->fit, TOLERANCE * fmin(1, TOLERANCE_ROWS / job->view.weight));
}

/* Scores the committee, and averages as few members as are about as good as all. */
static radial_status judge(struct rbf_job *job, const struct plan *plan, struct committee *c) {
    const struct view *rows = &c->folds->validation;
    for (size_t m = 0; m < c->folds->members; m++)
        TRY(draft_check(job->fit.ctx, &c->drafts[m]));
    c->averaged = units_of(c) ? min_size(c->folds->members, plan->budget / units_of(c)) : 1;
    TRY(committee_score(job, c, rows, &c->score));
    double as_good = c->score.value * (1 + least_gain(job));
    while (c->averaged > 1) {
        struct committee fewer = *c;
        fewer.averaged /= 2;
        TRY(committee_score(job, &fewer, rows, &fewer.score));
        if (fewer.score.value > as_good)
            break;
        *c = fewer;
    }
    return RADIAL_OK;
}

radial_status committee_begin(struct rbf_job *job, const struct plan *plan,
                              const struct folds *folds, struct committee *out) {
    radial_context *ctx = job->fit.ctx;
    *out = (struct committee){folds};
    for (size_t m = 0; m < folds->members; m++) {
        struct draft *draft = &out->drafts[m];
        if (m == 0)
            TRY(plan->place ? draft_new(job, 0, draft) : centers_as_given(job, draft));
        else /* with the first member's penalties, and its weights if there is no time for more */
            TRY(draft_copy(ctx, out->drafts, units_of(out), draft));
        if (m == 0 || !job->fit.stopped)
            TRY(draft_solve(ctx, &folds->training[m], m == 0, draft));
    }
    return judge(job, plan, out);
}

struct search {
    struct rbf_job *job;
    const struct plan *plan;
    struct committee latest, best;
    size_t top, stages, failures;
    double linear;               /* the loss of the first stage */
    double former;               /* the loss of the stage before the latest */
    bool has_looked, has_detail; /* for fine structure, and found it */
    struct random random;
};

static size_t next_units(const struct search *s) {
    const struct plan *plan = s->plan;
    size_t units = units_of(&s->latest);
    size_t doubled = max_size(FIRST_UNITS, 2 * units);
    return !plan->place ? units : doubled + doubled / 4 > s->top ? s->top : doubled;
}

static radial_status propose(struct search *s, const struct view *rows, size_t units,
                             struct draft *draft) {
    struct rbf_job *job = s->job;
    if (s->has_detail) {
        TRY(draft_new(job, units, draft));
        for (size_t a = 0; a < draft->net.d; a++)
            draft->nonlinear[a] += NARROWING;
        return centers_on_clusters(job, rows, units, &s->random, draft);
    }
    center_rule *place = job->fit.stopped ? centers_on_errors : s->plan->place; /* the quicker */
    return s->plan->place ? place(job, rows, units, &s->random, draft)
                          : draft_copy(job->fit.ctx, draft, units, draft);
}

/* Units on a partition start so near their places that half the steps will do. */
static radial_status refit(struct search *s, const struct view *rows, struct draft *draft) {
    const struct plan *plan = s->plan;
    size_t steps = s->has_detail ? plan->steps / 2 : plan->steps;
    TRY(descend_adam(s->job, (struct course){rows, plan->freedom, steps}, draft));
    return s->job->fit.stopped && !plan->exact ? RADIAL_OK
                                               : draft_solve(s->job->fit.ctx, rows, true, draft);
}

/* The first units must earn their place clearly, and in a series, whose future may differ from its
 * past, more clearly still. */
static bool is_accepted(const struct search *s) {
    const struct score *latest = &s->latest.score, *best = &s->best.score;
    if (s->plan->exact || (units_of(&s->best) == 0 && s->job->tail == TAIL_NONE))
        return true;
    return latest->value < best->value * (1 - least_gain(s->job)) &&
           (units_of(&s->best) > 0 || score_margin(latest, best) > (s->job->is_series ? 2 : 1));
}

/* Whether the latest gain, repeated at every doubling that is left, would not reach the rival. */
static bool is_outrun(const struct search *s) {
    size_t units = units_of(&s->latest);
    double loss = s->latest.score.value, doublings = log2((double)s->top / (double)units);
    return s->plan->rival > 0 && (double)(units * s->latest.folds->sizes[0]) >= DEAR_STAGE &&
           loss * pow(fmin(1, loss / s->former), doublings) > PROMISE * s->plan->rival;
}

/* Fine structure shows only with enough units, but neighbouring rows give it away before. */
static radial_status look_for_detail(struct search *s) {
    const struct plan *plan = s->plan;
    if (s->has_looked || !plan->place || plan->exact || s->job->width ||
        s->best.score.value < UNEXPLAINED * s->linear)
        return RADIAL_OK;
    s->has_looked = true;
    TRY(errors_cluster(s->job, s->best.folds->training, &s->best.drafts[0].net, &s->has_detail));
    size_t affordable = min_size(2 * MOST_UNITS, s->job->view.rows / ROWS_FOR_A_UNIT);
    s->top = s->has_detail ? min_size(plan->budget, max_size(plan->top, affordable)) : s->top;
    return RADIAL_OK;
}

static radial_status is_over(struct search *s, bool *over) {
    const struct plan *plan = s->plan;
    size_t units = units_of(&s->latest);
    bool is_still = !plan->freedom.centers && !plan->freedom.shared_scales;
    bool is_patient = plan->place && units < CHEAP_UNITS && !is_near_rival(plan, &s->best);
    bool is_hopeless = !plan->exact && (is_outrun(s) || (s->failures >= PATIENCE && !is_patient));
    if (is_hopeless || units >= CHEAP_UNITS)
        TRY(look_for_detail(s));
    /* A search for detail goes on at least until it has found some. */
    is_hopeless &=
        !s->has_detail || (s->best.score.value < UNEXPLAINED * s->linear && s->failures > 0);
    *over = is_hopeless || (plan->place ? units == s->top : s->stages == MOST_STAGES || is_still) ||
            (!plan->exact && s->best.score.value < 2 * EXACT_LOSS);
    return RADIAL_OK;
}

radial_status committee_grow(struct rbf_job *job, const struct plan *plan,
                             struct committee *committee) {
    struct fit *fit = &job->fit;
    struct search s = {job,
                       plan,
                       *committee,
                       *committee,
                       .top = plan->top,
                       .linear = committee->score.value,
                       .random = random_stream(job->options.fit.seed, 1)};
    for (bool over = false; is_over(&s, &over) == RADIAL_OK && !over; s.stages++) {
        fit->stopped |= plan->reports && fit->iterations >= fit_iterations(fit, SIZE_MAX);
        size_t units = fit->stopped && plan->exact ? plan->top : next_units(&s);
        s.former = s.latest.score.value;
        for (size_t m = 0; m < s.latest.folds->members && (plan->exact || !fit->stopped); m++) {
            TRY(propose(&s, &s.latest.folds->training[m], units, &s.latest.drafts[m]));
            TRY(refit(&s, &s.latest.folds->training[m], &s.latest.drafts[m]));
        }
        if (fit->stopped && !plan->exact)
            break;
        TRY(judge(job, plan, &s.latest));
        s.failures = is_accepted(&s) ? 0 : s.failures + 1;
        if (s.failures == 0)
            s.best = s.latest;
        double loss = plan->is_unlisted
                          ? 0
                          : report_candidate(job, committee_units(&s.latest), &s.latest.score);
        if (plan->reports && !fit->stopped)
            TRY(fit_step(fit, committee_units(&s.latest), loss));
    }
    *committee = s.best;
    committee->has_detail = s.has_detail;
    fit->converged = plan->reports;
    return fit->ctx->status;
}

/* Of more than `most` rows, each member takes a sample of its own. */
static radial_status solve_member(struct rbf_job *job, size_t most, size_t member,
                                  struct draft *draft) {
    radial_context *ctx = job->fit.ctx;
    struct view rows = job->view;
    TRY(fit_poll(&job->fit));
    most =
        job->fit.stopped ? min_size(most, folds_sample_size(rows.rows, view_width(&rows))) : most;
    struct pool mark = ctx->scratch;
    if (rows.rows > most)
        TRY(view_sample(ctx, &job->view, most, job->options.fit.seed + 1 + member, &rows));
    TRY(draft_solve(ctx, &rows, true, draft));
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status committee_network(struct rbf_job *job, struct committee *committee, size_t most_rows,
                                struct network *out) {
    radial_context *ctx = job->fit.ctx;
    double *shares = SCRATCH(ctx, double, job->view.targets);
    TRY(ctx->status);
    for (size_t m = 0; m < committee->averaged; m++) {
        const struct network *net = &committee->drafts[m].net;
        TRY(solve_member(job, most_rows, m, &committee->drafts[m]));
        TRY(m == 0 ? network_copy(ctx, &ctx->scratch, net, out) : network_add(ctx, out, net, out));
    }
    for (size_t o = 0; o < out->outputs; o++)
        shares[o] = 1 / (double)committee->averaged;
    network_scale(out, shares);
    return RADIAL_OK;
}
