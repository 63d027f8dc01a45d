#include "rbf/select/fine_tune.h"

#include "rbf/train/outputs.h"

static size_t adam_steps(size_t rows, const struct network *net) {
    double per_unit = (double)net->units / 2 + 8 * (double)net->d + 100;
    return (size_t)fmin(ADAM_STEPS, TUNING_WORK / ((double)rows * (double)net->units * per_unit));
}

static size_t marquardt_steps(size_t rows, const struct network *net) {
    double columns = (double)(net->units + nonlinear_count(net));
    return (size_t)fmin(MARQUARDT_STEPS,
                        2 * TUNING_WORK / (columns * columns * ((double)rows + columns / 2)));
}

/* Fewer units trained to the end beat more that are not, unless they would be far fewer. */
static size_t tunable_units(size_t rows, struct network net) {
    size_t all = net.units;
    while (net.units > 1 && marquardt_steps(rows, &net) < MARQUARDT_STEPS)
        net.units--;
    return 3 * net.units < all ? all : net.units;
}

static radial_status train_to_the_end(struct rbf_job *job, const struct plan *plan,
                                      const struct view *view, struct draft *draft) {
    struct course course = {view, plan->freedom, adam_steps(view->rows, &draft->net), 1e-5};
    TRY(descend_adam(job, course, draft));
    course.steps = marquardt_steps(view->rows, &draft->net);
    if (course.steps >= FEWEST_MARQUARDT_STEPS)
        TRY(descend_marquardt(job, course, draft));
    return draft_solve(job->fit.ctx, view, true, draft);
}

static radial_status shuffle_rows(const struct rbf_job *job, struct random *random,
                                  struct view *out) {
    radial_context *ctx = job->fit.ctx;
    size_t *order = SCRATCH(ctx, size_t, job->view.rows);
    TRY(ctx->status);
    random_order(random, order, job->view.rows);
    return view_gather(ctx, &job->view, order, job->view.rows, out);
}

/* The loss of a network that saw only the first member's rows, over the committee's. It is the
 * geometric mean over rows, since a plain mean of tiny errors is that of one or two outlying rows.
 */
static radial_status loss_ratio(radial_context *ctx, const struct committee *committee,
                                const struct network *net, double *ratio) {
    const struct score *score = &committee->score;
    double *outputs = NULL;
    double logs = 0, rows = 0, averaging = score->of_all[0] / score->of_pair[0];
    TRY(network_outputs(ctx, net, score->rows, &outputs));
    for (size_t t = 0; t < score->rows->rows; t++)
        if (is_held_from(committee->folds, t, 0)) {
            double least = gathered_weight(score->rows, t) * score->value / 1000;
            logs += log((row_loss(score, outputs, t) + least) /
                        (averaging * row_loss(score, score->outputs, t) + least));
            rows++;
        }
    *ratio = exp(logs / rows);
    return RADIAL_OK;
}

static radial_status tune_without_noise(struct rbf_job *job, const struct plan *plan,
                                        struct committee *committee) {
    radial_context *ctx = job->fit.ctx;
    struct draft draft = committee->drafts[0];
    if (committee->score.value > SMALL_LOSS ||
        adam_steps(job->view.rows, &draft.net) < FEWEST_ADAM_STEPS)
        return RADIAL_OK;
    double ratio = 0;
    size_t units = tunable_units(job->view.rows, draft.net);
    TRY(draft_copy(ctx, &draft, units, &draft));
    TRY(train_to_the_end(job, plan, committee->folds->training, &draft));
    TRY(loss_ratio(ctx, committee, &draft.net, &ratio));
    if (!(ratio < 1))
        return RADIAL_OK;
    struct view rows;
    struct random random = random_stream(job->options.fit.seed, 4);
    TRY(shuffle_rows(job, &random, &rows));
    committee->drafts[0] = draft;
    size_t affordable = min_size(plan->budget, 2 * plan->top) / units;
    committee->averaged = min_size(committee->folds->members, min_size(MOST_TUNED, affordable));
    for (size_t m = 0; m < committee->averaged; m++) {
        TRY(draft_copy(ctx, &committee->drafts[m], units, &committee->drafts[m]));
        TRY(train_to_the_end(job, plan, &rows, &committee->drafts[m]));
    }
    committee->is_refitted = true;
    score_scale(&committee->score, ratio);
    report_candidate(job, committee_units(committee), &committee->score);
    return ctx->status;
}

/* The sample's rows that are no validation rows. */
static radial_status gather_unheld(const struct rbf_job *job, const struct folds *folds,
                                   struct view *out) {
    size_t *rows = SCRATCH(job->fit.ctx, size_t, folds->count), count = 0;
    TRY(job->fit.ctx->status);
    for (size_t i = 0; i < folds->count; i++)
        if (!folds->is_held[i])
            rows[count++] = folds->rows[i];
    return view_gather(job->fit.ctx, &job->view, rows, count, out);
}

static radial_status tune_on_many_rows(struct rbf_job *job, const struct plan *plan, size_t units,
                                       struct committee *committee) {
    radial_context *ctx = job->fit.ctx;
    const struct view *shuffled = committee->folds->training;
    struct random random = random_stream(job->options.fit.seed, 4);
    struct draft draft;
    struct view rows;
    struct score score;
    double *outputs = NULL;
    TRY(draft_copy(ctx, committee->drafts, committee->drafts[0].net.units, &draft));
    while (draft.net.units < units) {
        TRY(plan->place(job, shuffled, min_size(units, 2 * draft.net.units), &random, &draft));
        TRY(descend_adam(job, (struct course){shuffled, plan->freedom, plan->steps}, &draft));
    }
    TRY(gather_unheld(job, committee->folds, &rows));
    TRY(descend_marquardt(
        job, (struct course){&rows, plan->freedom, STEPS_ON_SAMPLE, 1 / rows.weight}, &draft));
    TRY(score_new(ctx, &squared_loss, &committee->folds->validation, &score));
    TRY(network_outputs(ctx, &draft.net, score.rows, &outputs));
    score_pair(&score, outputs, outputs, 1);
    report_candidate(job, units, &score);
    if (score.value < committee->score.value && !job->fit.stopped)
        *committee = (struct committee){committee->folds, 1, {draft}, score, .is_converged = true};
    return ctx->status;
}

static bool may_move(const struct rbf_job *job, const struct plan *plan,
                     const struct committee *committee) {
    return !job->classifies && plan->freedom.centers && !job->fit.stopped &&
           committee_units(committee) > 0;
}

radial_status fine_tune(struct rbf_job *job, const struct plan *plan, struct committee *committee) {
    size_t units = committee->drafts[0].net.units;
    size_t most = min_size(plan->top, MOST_PARAMETERS / (2 * job->view.inputs + 1));
    if (!may_move(job, plan, committee))
        return RADIAL_OK;
    if (committee->folds->count < MANY_ROWS || 2 * units > 3 * most ||
        !is_near_rival(plan, committee))
        return tune_without_noise(job, plan, committee);
    return tune_on_many_rows(job, plan, max_size(units, min_size(most, MOST_GROWTH * units)),
                             committee);
}

/* No member has seen the last rows of a series, or up to a quarter of a table. */
static radial_status refit_members(struct rbf_job *job, const struct plan *plan,
                                   struct committee *committee) {
    const struct folds *folds = committee->folds;
    size_t all = job->is_series ? folds->count : folds->validation.rows;
    struct random random = random_stream(job->options.fit.seed, 6);
    struct view rows;
    if (all < job->view.rows || committee->is_refitted || !may_move(job, plan, committee))
        return RADIAL_OK;
    TRY(shuffle_rows(job, &random, &rows));
    for (size_t m = 0; m < committee->averaged; m++)
        TRY(descend_adam(job, (struct course){&rows, plan->freedom, plan->steps},
                         &committee->drafts[m]));
    return RADIAL_OK;
}

radial_status committee_refit(struct rbf_job *job, const struct plan *plan,
                              struct committee *committee, struct network *out) {
    if (committee->is_converged) { /* whose descent leaves the weights solved */
        struct course course = {&job->view, plan->freedom, STEPS_ON_ALL,
                                LEAST_STEP_GAIN / job->view.weight, .is_near = true};
        TRY(descend_marquardt(job, course, committee->drafts));
        *out = committee->drafts[0].net;
        return RADIAL_OK;
    }
    size_t enough = min_size(ROWS_FOR_A_TERM * network_terms(&committee->drafts[0].net),
                             MOST_SOLVED_CELLS / view_width(&job->view));
    TRY(refit_members(job, plan, committee));
    return committee_network(job, committee, max_size(enough, committee->folds->count), out);
}
