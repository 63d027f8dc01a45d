#include "rbf/select/search.h"

#include "rbf/train/calibrate.h"

enum { FIRST_UNITS = 4, CHEAP_UNITS = 32, ROWS_FOR_A_CHEAP_UNIT = 64, PATIENCE = 2, ROUNDS = 8 };

struct search {
    struct rbf_job *job;
    const struct plan *plan;
    struct committee latest;
    struct verdict tail; /* without outputs, committees are not blended with it */
    struct random random;
};

static size_t units_of(const struct committee *committee) {
    return committee->drafts[0].net.units;
}

static radial_status train_member(struct search *s, size_t member, size_t units) {
    radial_context *ctx = s->job->fit.ctx;
    const struct view *rows = &s->latest.folds->training[member];
    struct draft *draft = &s->latest.drafts[member];
    TRY(s->plan->place ? s->plan->place(s->job, rows, units, &s->random, draft)
                       : draft_copy(ctx, draft, units, draft));
    TRY(descend_adam(s->job, (struct course){rows, s->plan->freedom, s->plan->steps}, draft));
    return draft_solve(ctx, rows, true, draft);
}

/* A fall in the error that is not worth more units. For classes that includes a part of what one
 * wrong row costs. */
static double negligible(const struct search *s, double error) {
    const struct view *trial = &s->latest.folds->trial;
    return fit_tolerance(&s->job->fit, 0.005) * error +
           (s->job->classifies ? 0.25 / (double)(trial->rows * trial->targets) : 0);
}

/* Averages as few members as are about as good as all. */
static radial_status choose_members(struct search *s) {
    struct committee *c = &s->latest;
    c->averaged = units_of(c) ? min_size(s->plan->members, s->plan->budget / units_of(c)) : 1;
    TRY(folds_judge(s->job, c->folds, c->drafts, c->averaged, &c->verdict));
    double bearable = c->verdict.error + negligible(s, c->verdict.error);
    while (c->averaged > 1) {
        struct verdict fewer;
        TRY(folds_judge(s->job, c->folds, c->drafts, c->averaged / 2, &fewer));
        if (fewer.error > bearable)
            break;
        c->averaged /= 2;
        c->verdict = fewer;
    }
    return RADIAL_OK;
}

double committee_report(struct rbf_job *job, const struct committee *committee) {
    struct branch candidate = add_record(job->fit.candidates, NULL);
    double score = committee->verdict.error * job->error_scale;
    add_count(candidate, "units", units_of(committee) * committee->averaged);
    add_number(candidate, "score", score);
    return score;
}

static radial_status judge(struct search *s, double *score) {
    radial_context *ctx = s->job->fit.ctx;
    struct committee *c = &s->latest;
    for (size_t m = 0; m < s->plan->members; m++)
        TRY(draft_check(ctx, &c->drafts[m]));
    TRY(choose_members(s));
    if (s->tail.outputs) {
        c->shares = SCRATCH(ctx, double, s->job->view.targets);
        TRY(ctx->status);
        folds_blend(c->folds, &s->tail, c->tail.ridge.sharing, &c->verdict, c->shares);
    }
    *score = committee_report(s->job, c);
    return ctx->status;
}

/* The first stage has no units, or else the given ones as they are. */
static radial_status begin(struct search *s) {
    radial_context *ctx = s->job->fit.ctx;
    struct folds *folds = SCRATCH(ctx, struct folds, 1);
    double score = 0;
    TRY(ctx->status);
    TRY(folds_new(s->job, s->plan->members, folds));
    s->latest.folds = folds;
    for (size_t m = 0; m < s->plan->members; m++) {
        struct draft *draft = &s->latest.drafts[m];
        TRY(s->plan->place ? draft_new(s->job, 0, draft) : place_as_given(s->job, draft));
        for (size_t a = 0; s->plan->leaning && a < draft->net.d; a++)
            draft->shape[a] += s->plan->leaning[a];
        TRY(draft_solve(ctx, &folds->training[m], true, draft));
    }
    TRY(judge(s, &score));
    if (s->plan->members > 1) {
        s->tail = s->latest.verdict;
        s->latest.tail = s->latest.drafts[0];
    }
    return RADIAL_OK;
}

/* The first units must earn their place clearly, and in a series, whose future may differ from its
 * past, more clearly still. */
static bool beats(const struct search *s, const struct committee *best) {
    const struct verdict *latest = &s->latest.verdict;
    if (s->plan->exact || (units_of(best) == 0 && s->job->tail == TAIL_NONE))
        return true;
    return latest->error < best->verdict.error - negligible(s, best->verdict.error) &&
           (units_of(best) > 0 ||
            folds_margin(best->folds, latest, &best->verdict) > (s->job->is_series ? 2 : 1));
}

static size_t next_units(const struct plan *plan, size_t units) {
    size_t doubled = max_size(FIRST_UNITS, 2 * units);
    return !plan->place ? units : doubled + doubled / 4 > plan->top ? plan->top : doubled;
}

/* Fine detail shows only with enough units, so a search that has found nothing goes on longer. */
static bool is_over(const struct search *s, const struct committee *best, size_t stages,
                    size_t failures) {
    const struct plan *plan = s->plan;
    size_t units = units_of(&s->latest);
    if (plan->place ? units == plan->top
                    : stages == ROUNDS || !(plan->freedom.centers || plan->freedom.shared_scales))
        return true;
    size_t cheap = units_of(best) ? 0 : best->folds->training->rows / ROWS_FOR_A_CHEAP_UNIT;
    bool hopeless = failures >= PATIENCE &&
                    (!plan->place || units >= max_size(CHEAP_UNITS, min_size(cheap, 128)));
    return !plan->exact && (hopeless || best->verdict.error < 2 * EXACT_ERROR);
}

/* Squared error rewards units that merely flatten the outputs far from any boundary, which the
 * softmax does anyway. So between the best classifier and the tail alone, log loss decides. */
static radial_status keep_tail_if_likelier(radial_context *ctx, const struct committee *tail,
                                           struct committee *best) {
    double with_units = 0;
    double without = 0;
    TRY(calibrated_loss(ctx, &(struct trial){best->folds->trial, best->verdict.outputs},
                        &with_units));
    TRY(calibrated_loss(ctx, &(struct trial){tail->folds->trial, tail->verdict.outputs}, &without));
    if (without < with_units + 1) /* a unit of log likelihood is no evidence */
        *best = *tail;
    return RADIAL_OK;
}

radial_status search_committee(struct rbf_job *job, const struct plan *plan,
                               struct committee *best) {
    struct fit *fit = &job->fit;
    struct search s = {job, plan, .random = random_stream(job->options.fit.seed, 1)};
    TRY(begin(&s));
    const struct committee first = s.latest;
    *best = first;
    for (size_t stages = 0, failures = 0; !is_over(&s, best, stages, failures); stages++) {
        fit->stopped |= plan->reports && fit->iterations >= fit_iterations(fit, SIZE_MAX);
        size_t units = next_units(plan, units_of(&s.latest));
        for (size_t m = 0; m < plan->members && (plan->exact || !fit->stopped); m++)
            TRY(train_member(&s, m, units));
        if (fit->stopped && !plan->exact)
            break;
        double score = 0;
        TRY(judge(&s, &score));
        failures = beats(&s, best) ? 0 : failures + 1;
        if (failures == 0)
            *best = s.latest;
        if (plan->reports && !fit->stopped)
            TRY(fit_step(fit, units * s.latest.averaged, score));
    }
    if (job->classifies && best->shares && job->tail == TAIL_LINEAR)
        TRY(keep_tail_if_likelier(fit->ctx, &first, best));
    fit->converged = plan->reports;
    return fit->ctx->status;
}
