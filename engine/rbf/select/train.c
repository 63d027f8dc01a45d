/* The methods that rest on least squares: a plan for the search, and what follows it. */
#include "rbf/select/search.h"

#include "core/refuse.h"
#include "rbf/select/perfect.h"
#include "rbf/select/relevance.h"

#include <string.h>

/* Too few rows to judge by: the size is set, and the evidence alone restrains the weights. */
enum { FEW_ROWS = 12 };
enum { MOST_SOLVED_CELLS = 1 << 23 };

static size_t usual_top(size_t rows) {
    size_t affordable = rows < 1 << 15 ? 256 : 512;
    return min_size(affordable, max_size(rows / 5, min_size((rows + 1) / 2, 16)));
}

static radial_status make_plan(struct rbf_job *job, struct plan *plan) {
    const radial_rbf_options *options = &job->options;
    size_t rows = folds_rows(&job->view);
    size_t given = job->centers.means ? job->centers.k : options->init ? job->init.units : 0;
    size_t units = given ? given : options->units;
    size_t budget = options->max_units ? options->max_units : SIZE_MAX;
    TRY(REFUSE(&job->fit, radial_rbf_option_table, options, "rate"));
    job->tail = job->tail == TAIL_COUNT ? TAIL_LINEAR : job->tail;
    *plan = (struct plan){
        .members = 1,
        .steps = 30,
        .top = units ? units : min_size(usual_top(rows), budget),
        .exact = !given && (units || rows < FEW_ROWS),
        .budget = budget,
        .place = given ? NULL : place_on_errors,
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

/* Of more than `most` rows, each member takes a sample of its own. */
static radial_status solve_member(struct rbf_job *job, size_t most, size_t member,
                                  struct draft *draft) {
    radial_context *ctx = job->fit.ctx;
    struct view rows = job->view;
    TRY(fit_poll(&job->fit));
    struct pool mark = ctx->scratch;
    if (job->fit.stopped)
        most = folds_rows(&rows);
    if (rows.rows > most)
        TRY(view_sample(ctx, &job->view, most, job->options.fit.seed + 1 + member, &rows));
    TRY(draft_solve(ctx, &rows, true, draft));
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

/* Solves the members' weights anew, with their trial rows, and lays their units side by side. */
static radial_status average(struct rbf_job *job, struct committee *committee, size_t most_rows,
                             struct network *out) {
    radial_context *ctx = job->fit.ctx;
    size_t count = committee->averaged;
    *out = committee->drafts[0].net;
    size_t units = out->units, d = out->d, outputs = out->outputs;
    out->units *= count;
    job->trial = folds_trial(job, committee->folds, &committee->verdict);
    TRY(network_allocate(ctx, &ctx->scratch, out));
    for (size_t m = 0; m < count; m++) {
        const struct network *net = &committee->drafts[m].net;
        TRY(solve_member(job, most_rows, m, &committee->drafts[m]));
        memcpy(out->centers + m * units * d, net->centers, units * d * sizeof(double));
        memcpy(out->widths + m * units * d, net->widths, units * d * sizeof(double));
        for (size_t i = 0; i < units * outputs; i++)
            out->weights[m * units * outputs + i] = net->weights[i] / (double)count;
        for (size_t i = 0; i < (1 + d) * outputs; i++)
            out->bias[i] += net->bias[i] / (double)count; /* and on into the slopes */
    }
    if (!committee->shares)
        return RADIAL_OK;
    TRY(solve_member(job, most_rows, 0, &committee->tail));
    for (size_t i = 0; i < (out->units + 1 + d) * outputs; i++)
        out->weights[i] *= committee->shares[i % outputs];
    for (size_t i = 0; i < (1 + d) * outputs; i++)
        out->bias[i] += (1 - committee->shares[i % outputs]) * committee->tail.net.bias[i];
    return RADIAL_OK;
}

radial_status train_auto(struct rbf_job *job, struct network *out) {
    struct plan plan;
    struct committee committee;
    TRY(make_plan(job, &plan));
    if (plan.place && !plan.exact) {
        /* Labels are noisy targets, for which more members do more good than longer training. */
        size_t haste = job->classifies ? 2 : 1;
        plan.members =
            min_size(MOST_MEMBERS,
                     haste * max_size(2, 400000 / max_size(16, job->view.inputs) / job->view.rows));
        plan.budget = min_size(plan.budget, job->view.rows);
        plan.steps = job->classifies ? 12 : plan.steps;
    }
    if (job->options.init && plan.top > usual_top(job->view.rows))
        plan.freedom = (struct freedom){0}; /* too few rows to move so many units */
    TRY(search_committee(job, &plan, &committee));
    if (plan.place && plan.freedom.own_scales && !plan.freedom.round)
        TRY(try_fewer_inputs(job, &plan, &committee));
    TRY(try_perfecting(job, &plan, &committee));
    /* The weights' share of the error is terms / rows, and so soon ceases to matter. */
    size_t enough = min_size(512 * network_terms(&committee.drafts[0].net),
                             MOST_SOLVED_CELLS / view_width(&job->view));
    return average(job, &committee, max_size(enough, folds_rows(&job->view)), out);
}

radial_status train_tail(struct rbf_job *job, struct network *out) {
    struct plan plan;
    struct committee committee;
    TRY(REFUSE(&job->fit, radial_rbf_option_table, &job->options, "units", "centers", "init"));
    TRY(make_plan(job, &plan));
    plan.top = 0;
    TRY(search_committee(job, &plan, &committee));
    return average(job, &committee, SIZE_MAX, out);
}

radial_status train_linear(struct rbf_job *job, struct network *out) {
    struct plan plan;
    struct committee committee;
    if (job->tail == TAIL_COUNT && job->width && basis_rows[job->basis].least_tail != TAIL_LINEAR)
        job->tail = TAIL_CONSTANT; /* the textbook network */
    TRY(make_plan(job, &plan));
    plan.place = plan.place ? place_on_clusters : NULL;
    plan.freedom.centers = plan.freedom.own_scales = false;
    plan.freedom.shared_scales &= !job->options.init;
    /* With nothing to choose and rows in plenty, the training errors are trial enough. */
    if (job->centers.means && job->width && !job->options.init && job->view.rows >= 10 * plan.top) {
        TRY(place_as_given(job, committee.drafts));
        TRY(draft_solve(job->fit.ctx, &job->view, true, committee.drafts));
        *out = committee.drafts[0].net;
        job->fit.converged = true;
        return draft_check(job->fit.ctx, committee.drafts);
    }
    TRY(search_committee(job, &plan, &committee));
    return average(job, &committee, SIZE_MAX, out);
}

/* One network, trained to the end on all the rows. */
static radial_status refine(struct rbf_job *job, struct plan plan, descent *descend, size_t steps,
                            struct network *out) {
    struct committee committee;
    plan.reports = false;
    TRY(search_committee(job, &plan, &committee));
    TRY(descend(job,
                (struct course){&job->view, plan.freedom, fit_iterations(&job->fit, steps),
                                fit_tolerance(&job->fit, 1e-6), true},
                committee.drafts));
    TRY(average(job, &committee, SIZE_MAX, out));
    /* The trial judged the start. Given enough rows, the end is better judged by its own errors. */
    if (job->view.rows > 2 * shape_count(&committee.drafts[0].net))
        job->trial.outputs = NULL;
    job->moved = shape_count(&committee.drafts[0].net);
    return RADIAL_OK;
}

radial_status train_lbfgs(struct rbf_job *job, struct network *out) {
    struct plan plan;
    TRY(make_plan(job, &plan));
    return refine(job, plan, descend_lbfgs, 500, out);
}

radial_status train_lm(struct rbf_job *job, struct network *out) {
    enum { USUAL_COLUMNS = 600 };
    struct plan plan;
    TRY(make_plan(job, &plan));
    size_t per_unit = 2 * job->view.inputs + 1;
    if (plan.place && !job->options.units)
        plan.top = min_size(plan.top, max_size(1, USUAL_COLUMNS / per_unit));
    if (plan.top * per_unit > MARQUARDT_MOST_COLUMNS)
        return fail(job->fit.ctx, RADIAL_INVALID,
                    "method 'lm' takes at most %d parameters, not %zu: use 'lbfgs'",
                    MARQUARDT_MOST_COLUMNS, plan.top * per_unit);
    return refine(job, plan, descend_marquardt, 100, out);
}
