/*
 * The default method. Three parts are proposed on the same folds: the tail alone, units on warped
 * inputs, and smooth units. The result is f = the sum over parts of share_p f_p, where the shares
 * are at least 0, sum to 1, and minimise the validation loss L(k) of score.h. With G(a, b) the gain
 * of a over b in the log likelihood of the validation rows:
 *
 *     a blend of two stands if   G(blend, the better of them) > PRICE_OF_BLEND
 *     units are accepted if      G(their blend with the tail, the tail) > PRICE_OF_UNITS,
 *                                and it saves `tolerance` of the loss, and over one standard error
 *
 * The parts that have a share are then refitted, with the validation rows.
 */
#include "core/argmax.h"
#include "rbf/select/few_rows.h"
#include "rbf/select/relevance.h"
#include "rbf/select/single.h"
#include "rbf/train/calibrate.h"
#include "rbf/warped/committee.h"

/* In the order of the result's units. */
enum { TAIL, SMOOTH, WARPED, PARTS };

struct part {
    size_t units;
    struct score score;
    struct smooth smooth;  /* if it is trained by least squares, */
    struct warped *warped; /* or else by learners */
    struct network net;    /* of no outputs, until it is refitted */
};

struct search {
    struct rbf_job *job;
    struct plan plan;
    struct folds folds;
    struct part parts[PARTS];
};

struct blend {
    struct score score;
    double *shares; /* PARTS x outputs */
};

/* These options speak of one kind of unit, in the data's own units. */
static bool is_plain(const struct rbf_job *job) {
    const radial_rbf_options *o = &job->options;
    return o->kernel || o->tail || o->width.values || !isnan(o->ridge) || o->init ||
           !fit_scales(&job->fit, true);
}

static bool may_go_on(struct fit *fit) {
    fit->stopped |= fit->iterations >= fit_iterations(fit, SIZE_MAX);
    return !fit->stopped;
}

static size_t count_members(const struct rbf_job *job, bool warps) {
    size_t rows = job->view.rows, d = job->view.inputs;
    size_t affordable = SMOOTH_CELLS / max_size(16, d) / rows;
    if (warps) {
        size_t by_rows =
            LEARNER_ROWS * (job->classifies && job->view.targets <= FEW_CLASSES ? 2 : 1) / rows;
        affordable = min_size(max_size(4, by_rows), LEARNER_CELLS / max_size(10, d) / rows);
    }
    return min_size(MOST_MEMBERS, max_size(2, affordable));
}

static radial_status refit(struct search *s, struct part *part) {
    if (part->net.outputs)
        return RADIAL_OK;
    if (!part->warped)
        return smooth_network(s->job, &s->plan, &part->smooth, &part->net);
    TRY(warped_refit(part->warped));
    return warped_network(part->warped, &part->net);
}

static radial_status report_learners(struct rbf_job *job, struct part *part) {
    part->score = warped_score(part->warped);
    double loss = report_candidate(job, part->units, &part->score);
    return part->units > 0 && !job->fit.stopped ? fit_step(&job->fit, part->units, loss)
                                                : RADIAL_OK;
}

static radial_status train_learners(struct search *s, struct warped_plan plan, struct part *out) {
    TRY(warped_search(s->job, &s->folds, plan, &out->warped));
    out->units = plan.units * plan.averaged;
    return report_learners(s->job, out);
}

/* The first stage of smooth units, which has none. */
static radial_status solve_tail(struct search *s, struct smooth *out) {
    *out = (struct smooth){NULL, s->job->view, s->job->profiles};
    TRY(folds_gather(s->job, &s->folds));
    return committee_begin(s->job, &s->plan, &s->folds, &out->committee);
}

static radial_status propose_tail(struct search *s, bool by_learners) {
    struct part *tail = &s->parts[TAIL];
    if (by_learners)
        return train_learners(s, (struct warped_plan){0, s->folds.members}, tail);
    TRY(solve_tail(s, &tail->smooth));
    tail->score = tail->smooth.committee.score;
    report_candidate(s->job, 0, &tail->score);
    return RADIAL_OK;
}

/* The warped units tell it which inputs matter, and what loss it has to beat. */
static radial_status propose_smooth(struct search *s) {
    struct part *part = &s->parts[SMOOTH], *rival = &s->parts[WARPED];
    struct committee first = s->parts[TAIL].smooth.committee;
    struct network guide = {0};
    first.folds = &s->folds;
    s->plan.rival = rival->score.value;
    if (rival->warped)
        TRY(warped_network(rival->warped, &guide));
    else if (s->parts[TAIL].warped) /* too many inputs, and no way to choose among them */
        return RADIAL_OK;
    TRY(search_smooth(s->job, &s->plan, &first, rival->warped ? &guide : NULL, &part->smooth));
    part->units = committee_units(&part->smooth.committee);
    part->score = part->smooth.committee.score;
    return RADIAL_OK;
}

/* Least squares on 0-or-1 columns, made logits by a temperature. Even without units it is worth
 * having: a solve finds the small difference of two large inputs, which descent does not. */
static radial_status propose_smooth_logits(struct search *s) {
    struct rbf_job *job = s->job;
    struct part *part = &s->parts[SMOOTH];
    size_t rows = job->view.rows, width = view_width(&job->view);
    bool is_small = rows <= SMALL_ROWS && rows * width <= SMALL_CELLS;
    if (!is_small && (job->view.targets > FEW_CLASSES || width > MOST_SOLVED_COLUMNS ||
                      s->folds.count * width > MOST_SAMPLE_CELLS))
        return RADIAL_OK;
    s->plan.reports = false;
    s->plan.is_unlisted = true; /* as its losses are squared errors */
    s->plan.steps /= 2;         /* labels are noisy targets */
    TRY(solve_tail(s, &part->smooth));
    struct committee first = part->smooth.committee;
    if (is_small)
        TRY(search_smooth(job, &s->plan, &first, NULL, &part->smooth));
    part->units = committee_units(&part->smooth.committee);
    part->score = part->smooth.committee.score;
    struct held_out logits = {s->folds.validation, part->score.outputs};
    TRY(refit(s, part));
    TRY(scale_temperature(job->fit.ctx, false, &logits, &part->net));
    part->score.loss = &softmax_loss;
    score_pair(&part->score, logits.outputs, logits.outputs, 1);
    report_candidate(job, part->units, &part->score);
    return job->fit.ctx->status;
}

/* The rows beyond the sample go to the warped units, unless a small smooth network has done
 * better so far: its error will fall as 1 / rows in the refit, and theirs more slowly. */
static radial_status resume_warped(struct search *s) {
    struct part *part = &s->parts[WARPED];
    const struct committee *smooth = &s->parts[SMOOTH].smooth.committee;
    if (smooth->is_converged && smooth->score.value < part->score.value) {
        *part = (struct part){0};
        return RADIAL_OK;
    }
    TRY(warped_resume(part->warped));
    return report_learners(s->job, part);
}

static radial_status blend_of(const struct search *s, size_t part, struct blend *out) {
    size_t outputs = s->job->view.targets;
    *out = (struct blend){s->parts[part].score, SCRATCH(s->job->fit.ctx, double, PARTS *outputs)};
    for (size_t o = 0; out->shares && o < outputs; o++)
        out->shares[part * outputs + o] = 1;
    return s->job->fit.ctx->status;
}

/* Replaces `a` by its best blend with `b`. */
static radial_status blend_in(radial_context *ctx, double price, struct blend *a, struct blend b) {
    size_t outputs = a->score.rows->targets;
    double *of_b = SCRATCH(ctx, double, outputs);
    struct score alone = a->score;
    TRY(score_blend(ctx, &alone, &b.score, price, of_b, &a->score));
    for (size_t i = 0; i < PARTS * outputs; i++)
        a->shares[i] += of_b[i % outputs] * (b.shares[i] - a->shares[i]);
    return RADIAL_OK;
}

static radial_status accept_units(const struct search *s, struct blend *out) {
    radial_context *ctx = s->job->fit.ctx;
    const struct part *parts = s->parts;
    struct blend smooth, units;
    TRY(blend_of(s, TAIL, out));
    TRY(blend_of(s, SMOOTH, &smooth));
    TRY(blend_of(s, parts[WARPED].units ? WARPED : SMOOTH, &units));
    if (parts[SMOOTH].score.rows && parts[SMOOTH].units == 0) /* another line */
        TRY(blend_in(ctx, PRICE_OF_BLEND, out, smooth));
    if (parts[SMOOTH].units + parts[WARPED].units == 0)
        return RADIAL_OK;
    if (parts[SMOOTH].units && parts[WARPED].units) {
        size_t most = s->job->options.max_units;
        bool both_fit = !most || parts[SMOOTH].units + parts[WARPED].units <= most;
        TRY(blend_in(ctx, both_fit ? PRICE_OF_BLEND : INFINITY, &units, smooth));
    }
    if (s->job->tail != TAIL_LINEAR) { /* whose units the growth has accepted already */
        *out = units;
        return RADIAL_OK;
    }
    TRY(blend_in(ctx, PRICE_OF_BLEND, &units, *out));
    if (units.score.value < (1 - least_gain(s->job)) * out->score.value &&
        score_gain(&units.score, &out->score) > PRICE_OF_UNITS &&
        score_margin(&units.score, &out->score) > 1)
        *out = units;
    return RADIAL_OK;
}

static radial_status assemble(struct search *s, struct blend *blend, struct network *out) {
    struct rbf_job *job = s->job;
    size_t outputs = job->view.targets;
    *out = (struct network){0};
    for (size_t p = 0; p < PARTS; p++) {
        struct part *part = &s->parts[p];
        const double *shares = blend->shares + p * outputs;
        if (shares[argmax(shares, outputs, 1)] == 0)
            continue;
        TRY(refit(s, part));
        network_scale(&part->net, shares);
        if (out->outputs)
            TRY(network_add(job->fit.ctx, out, &part->net, &part->net));
        *out = part->net;
        job->is_read = p == SMOOTH ? inputs_read(job, &part->smooth) : NULL;
    }
    report_candidate(job, out->units, &blend->score);
    job->fit.converged = true;
    return set_held_out(job, &s->folds, &blend->score);
}

radial_status train_auto(struct rbf_job *job, struct network *out) {
    struct search s = {job};
    struct blend blend;
    TRY(plan_new(job, &s.plan));
    if (!s.plan.place || s.plan.exact)
        return train_single(job, s.plan, out);
    if (has_few_rows(job))
        return train_on_few_rows(job, s.plan, out);

    bool logits = job->gives_logits = job->classifies && !is_plain(job);
    bool warps = logits || !(is_plain(job) || job->is_series);
    size_t width = logits ? job->view.inputs + 2 : view_width(&job->view); /* of a packed row */
    s.plan.budget = min_size(s.plan.budget, job->view.rows);
    TRY(folds_new(job, folds_sample_size(job->view.rows, width), count_members(job, warps),
                  &s.folds));
    TRY(propose_tail(&s, logits || (warps && job->view.inputs > MOST_SOLVED_INPUTS)));
    if (warps && may_go_on(&job->fit) && s.parts[TAIL].score.value > 2 * EXACT_LOSS)
        TRY(train_learners(&s, plan_warped(job, s.folds.members, s.plan.budget), &s.parts[WARPED]));
    if (may_go_on(&job->fit))
        TRY(logits ? propose_smooth_logits(&s) : propose_smooth(&s));
    if (s.parts[WARPED].warped && job->view.rows > s.folds.count && may_go_on(&job->fit))
        TRY(resume_warped(&s));
    TRY(accept_units(&s, &blend));
    return assemble(&s, &blend, out);
}
