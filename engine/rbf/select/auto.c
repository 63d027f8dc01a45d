/*
 * The default method. Up to three networks are trained on the same folds: the tail alone, units on
 * warped inputs, and smooth units. The result is the blend that has the least validation loss.
 */
#include "rbf/select/few_rows.h"
#include "rbf/select/relevance.h"
#include "rbf/select/single.h"
#include "rbf/train/calibrate.h"
#include "rbf/warped/committee.h"

/* In log likelihood, what a second kind of unit must gain for the size that it adds. */
static const double PRICE_OF_UNITS = 1.5;
/* The tail adds no size, and need only gain more than chance would. */
static const double PRICE_OF_TAIL = 0.5;

/* A network that may be part of the result. */
struct part {
    struct network net; /* of no outputs, until it is needed */
    struct score score;
    size_t units;
    struct smooth *smooth; /* where all its units come from, or NULL */
};

/* Small data affords the most members, and gains the most from them. Learners of a few
 * classes mostly stop early. */
static size_t count_members(const struct rbf_job *job, bool warps) {
    enum { FEW_CLASSES = 32, SMOOTH_CELLS = 400000, LEARNER_ROWS = 26000, LEARNER_CELLS = 1 << 22 };
    size_t rows = job->view.rows, d = job->view.inputs;
    size_t affordable = SMOOTH_CELLS / max_size(16, d) / rows;
    if (warps) {
        size_t by_rows =
            LEARNER_ROWS * (job->classifies && job->view.targets <= FEW_CLASSES ? 2 : 1) / rows;
        affordable = min_size(max_size(4, by_rows), LEARNER_CELLS / max_size(10, d) / rows);
    }
    return min_size(MOST_MEMBERS, max_size(2, affordable));
}

/* Early stopping makes spare units harmless, so their number is a matter of time and size. */
static struct warped_plan plan_warped(const struct rbf_job *job, size_t members, size_t budget) {
    enum { FOR_QUANTITIES = 160, FOR_TWO_CLASSES = 128, FOR_MANY_CLASSES = 320, FEWEST = 16 };
    enum { USUAL_INPUTS = 40 }; /* beyond these, a learner keeps its number of parameters */
    size_t units = !job->classifies         ? FOR_QUANTITIES
                   : job->view.targets == 2 ? FOR_TWO_CLASSES
                                            : FOR_MANY_CLASSES;
    units = min_size(units, max_size(2 * FEWEST, units * USUAL_INPUTS / job->view.inputs));
    units = min_size(budget, min_size(units, max_size(FEWEST, job->view.rows / members)));
    return (struct warped_plan){units, min_size(members, budget / units)};
}

static radial_status train_learners(struct rbf_job *job, const struct folds *folds,
                                    struct warped_plan plan, struct part *out) {
    struct fit *fit = &job->fit;
    *out = (struct part){.units = plan.units * plan.averaged};
    TRY(train_warped(job, folds, plan, &out->net, &out->score));
    double loss = report_candidate(job, out->units, &out->score);
    return plan.units > 0 && !fit->stopped ? fit_step(fit, out->units, loss) : RADIAL_OK;
}

static struct part smooth_part(struct smooth *smooth) {
    return (struct part){.score = smooth->committee.score,
                         .units = committee_units(&smooth->committee),
                         .smooth = smooth};
}

static radial_status solve_part(struct rbf_job *job, struct part *part) {
    return part->net.outputs ? RADIAL_OK : smooth_network(job, part->smooth, &part->net);
}

/* Replaces `a` by its blend with `b`. Only `b` may have warps. */
static radial_status blend(struct rbf_job *job, double price, struct part *a, struct part b) {
    radial_context *ctx = job->fit.ctx;
    size_t outputs = job->view.targets;
    double *shares = SCRATCH(ctx, double, outputs);
    double total = 0;
    struct score score;
    TRY(score_blend(ctx, &a->score, &b.score, price, shares, &score));
    for (size_t o = 0; o < outputs; o++)
        total += shares[o];
    if (total == 0 || total == (double)outputs) {
        *a = total == 0 ? *a : b;
        return RADIAL_OK;
    }
    TRY(solve_part(job, a));
    TRY(solve_part(job, &b));
    network_scale(&b.net, shares);
    for (size_t o = 0; o < outputs; o++)
        shares[o] = 1 - shares[o];
    network_scale(&a->net, shares);
    a->score = score;
    a->smooth = b.units == 0 ? a->smooth : a->units == 0 ? b.smooth : NULL;
    a->units += b.units;
    return network_add(ctx, &a->net, &b.net, &a->net);
}

/* As in the search for smooth units, the first ones must beat the tail by a standard error. */
static radial_status are_worth_it(radial_context *ctx, const struct part *tail,
                                  const struct part *units, bool *out) {
    double *shares = SCRATCH(ctx, double, tail->score.rows->targets);
    struct score both;
    TRY(score_blend(ctx, &tail->score, &units->score, 0, shares, &both));
    *out = score_margin(&both, &tail->score) > 1;
    return RADIAL_OK;
}

static radial_status conclude(struct rbf_job *job, const struct folds *folds, struct part tail,
                              struct part units, struct network *out) {
    struct part *best = &tail;
    bool blends = false;
    if (units.units > 0 && job->tail != TAIL_LINEAR)
        best = &units;
    else if (units.units > 0)
        TRY(are_worth_it(job->fit.ctx, &tail, &units, &blends));
    if (blends)
        TRY(blend(job, units.score.value < tail.score.value ? PRICE_OF_TAIL : PRICE_OF_UNITS, &tail,
                  units));
    TRY(solve_part(job, best));
    job->is_read = best->units > 0 && best->smooth ? inputs_read(job, best->smooth) : NULL;
    report_candidate(job, best->units, &best->score);
    TRY(set_held_out(job, folds, &best->score));
    job->fit.converged = true;
    *out = best->net;
    return job->fit.ctx->status;
}

static bool may_go_on(struct fit *fit) {
    fit->stopped |= fit->iterations >= fit_iterations(fit, SIZE_MAX);
    return !fit->stopped;
}

static radial_status blend_units(struct rbf_job *job, struct part *smooth, struct part warped) {
    size_t most = job->options.max_units;
    bool both_fit = !most || smooth->units + warped.units <= most;
    return blend(job, both_fit ? PRICE_OF_UNITS : INFINITY, smooth, warped);
}

/* Least squares on 0-or-1 columns, made logits by a temperature. */
static radial_status smooth_classifier(struct rbf_job *job, const struct plan *plan,
                                       struct folds *folds, struct part *out) {
    struct smooth *smooth = SCRATCH(job->fit.ctx, struct smooth, 1);
    struct committee first;
    TRY(folds_gather(job, folds));
    TRY(committee_begin(job, plan, folds, &first));
    TRY(search_smooth(job, plan, &first, NULL, smooth));
    *out = smooth_part(smooth);
    struct held_out logits = {folds->validation, out->score.outputs};
    TRY(solve_part(job, out));
    TRY(scale_temperature(job->fit.ctx, false, &logits, &out->net));
    out->score.loss = &softmax_loss;
    score_pair(&out->score, logits.outputs, logits.outputs, 1);
    report_candidate(job, out->units, &out->score);
    return job->fit.ctx->status;
}

static radial_status classify(struct rbf_job *job, struct plan plan, struct network *out) {
    /* Only on small tables did smooth units add to the warped ones, and there they are cheap. */
    enum { SMALL_ROWS = 1000, SMALL_CELLS = 20000 };
    size_t members = count_members(job, true), rows = job->view.rows;
    struct folds *folds = SCRATCH(job->fit.ctx, struct folds, 1);
    struct part tail, units = {0};
    TRY(job->fit.ctx->status);
    TRY(folds_new(job, folds_sample_size(rows, job->view.inputs + 2), members, folds));
    TRY(train_learners(job, folds, (struct warped_plan){0, members}, &tail));
    if (may_go_on(&job->fit))
        TRY(train_learners(job, folds, plan_warped(job, members, plan.budget), &units));
    if (may_go_on(&job->fit) && rows <= SMALL_ROWS &&
        rows * view_width(&job->view) <= SMALL_CELLS) {
        struct part warped = units;
        plan.reports = false;
        plan.is_unlisted = true; /* as its losses are squared errors */
        plan.steps /= 2;         /* labels are noisy targets */
        TRY(smooth_classifier(job, &plan, folds, &units));
        TRY(blend_units(job, &units, warped));
    }
    job->gives_logits = true;
    return conclude(job, folds, tail, units, out);
}

/* A solve costs the cube of the inputs, so beyond these the tail is left to learners. */
enum { MOST_SOLVED_INPUTS = 1000 };

/* Of many more rows than the sample, all go to the kind of unit that did better on the sample. */
static radial_status follow_pilot(struct rbf_job *job, struct warped_plan plan,
                                  const struct folds *folds, const struct committee *smooth,
                                  struct part *warped) {
    struct part pilot = *warped;
    plan.is_pilot = false;
    if (smooth->is_converged && score_margin(&pilot.score, &smooth->score) < 1)
        warped->units = 0;
    else if (may_go_on(&job->fit))
        TRY(train_learners(job, folds, plan, warped));
    if (warped->score.value > pilot.score.value) /* as it was cut short */
        *warped = pilot;
    return RADIAL_OK;
}

static radial_status least_squares(struct rbf_job *job, struct plan plan, bool warps,
                                   struct network *out) {
    size_t members = count_members(job, warps);
    struct folds *folds = SCRATCH(job->fit.ctx, struct folds, 1);
    struct smooth linear = {NULL, job->view, job->profiles, {folds}}, smooth;
    struct part tail, warped = {0};
    TRY(job->fit.ctx->status);
    TRY(folds_new(job, folds_sample_size(job->view.rows, view_width(&job->view)), members, folds));
    bool is_wide = warps && job->view.inputs > MOST_SOLVED_INPUTS;
    if (is_wide) {
        TRY(train_learners(job, folds, (struct warped_plan){0, members}, &tail));
    } else {
        TRY(folds_gather(job, folds));
        TRY(committee_begin(job, &plan, folds, &linear.committee));
        tail = smooth_part(&linear);
        report_candidate(job, 0, &tail.score);
    }
    struct warped_plan learners = plan_warped(job, members, plan.budget);
    learners.is_pilot = job->view.rows > 3 * folds->count / 2;
    if (warps && may_go_on(&job->fit) && tail.score.value > 2 * EXACT_LOSS)
        TRY(train_learners(job, folds, learners, &warped));
    if (!may_go_on(&job->fit) || (is_wide && warped.units == 0))
        return conclude(job, folds, tail, warped, out);
    plan.rival = warped.score.value;
    TRY(search_smooth(job, &plan, &linear.committee, warped.units ? &warped.net : NULL, &smooth));
    TRY(smooth_fine_tune(job, &plan, &smooth));
    if (learners.is_pilot && warped.units > 0)
        TRY(follow_pilot(job, learners, folds, &smooth.committee, &warped));
    struct part units = smooth_part(&smooth);
    if (warped.units > 0)
        TRY(blend_units(job, &units, warped));
    return conclude(job, folds, tail, units, out);
}

/* These options speak of one kind of unit, in the data's own units. */
static bool is_plain(const struct rbf_job *job) {
    const radial_rbf_options *o = &job->options;
    return o->kernel || o->tail || o->width.values || !isnan(o->ridge) || o->init ||
           !fit_scales(&job->fit, true);
}

radial_status train_auto(struct rbf_job *job, struct network *out) {
    struct plan plan;
    TRY(plan_new(job, &plan));
    if (!plan.place || plan.exact)
        return train_single(job, plan, out);
    if (has_few_rows(job))
        return train_on_few_rows(job, plan, out);
    plan.budget = min_size(plan.budget, job->view.rows);
    if (job->classifies && !is_plain(job))
        return classify(job, plan, out);
    return least_squares(job, plan, !is_plain(job) && !job->is_series, out);
}
