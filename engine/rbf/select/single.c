#include "rbf/select/single.h"

#include "rbf/select/few_rows.h"
#include "rbf/select/relevance.h"

/* A committee of one, at its first stage. */
static radial_status begin(struct rbf_job *job, struct plan *plan, struct committee *out) {
    struct folds *folds = SCRATCH(job->fit.ctx, struct folds, 1);
    TRY(job->fit.ctx->status);
    plan->exact |= plan->place && job->view.rows < FEWEST_VALIDATED;
    TRY(folds_new(job, folds_sample_size(job->view.rows, view_width(&job->view)), 1, folds));
    TRY(folds_gather(job, folds));
    TRY(committee_begin(job, plan, folds, out));
    report_candidate(job, committee_units(out), &out->score);
    return job->fit.ctx->status;
}

static radial_status search(struct rbf_job *job, struct plan plan, struct committee *out) {
    TRY(begin(job, &plan, out));
    TRY(committee_grow(job, &plan, out));
    return set_held_out(job, out->folds, &out->score);
}

radial_status train_single(struct rbf_job *job, struct plan plan, struct network *out) {
    struct committee first;
    struct smooth smooth;
    if (job->options.init && plan.top > usual_top(job->view.rows))
        plan.freedom = (struct freedom){0}; /* too few rows to move so many units */
    TRY(begin(job, &plan, &first));
    TRY(search_smooth(job, &plan, &first, NULL, &smooth));
    job->is_read = inputs_read(job, &smooth);
    TRY(set_held_out(job, first.folds, &smooth.committee.score));
    return smooth_network(job, &plan, &smooth, out);
}

radial_status train_tail(struct rbf_job *job, struct network *out) {
    struct plan plan;
    struct committee committee;
    TRY(plan_new(job, &plan));
    plan.top = 0;
    if (has_few_rows(job))
        return train_on_few_rows(job, plan, out);
    TRY(search(job, plan, &committee));
    return committee_network(job, &committee, SIZE_MAX, out);
}

radial_status train_linear(struct rbf_job *job, struct network *out) {
    enum { ROWS_TO_SKIP_VALIDATION = 10 }; /* for each unit */
    struct plan plan;
    struct committee committee;
    if (job->tail == TAIL_COUNT && job->width && basis_rows[job->basis].least_tail != TAIL_LINEAR)
        job->tail = TAIL_CONSTANT; /* the textbook network */
    TRY(plan_new(job, &plan));
    plan.place = plan.place ? centers_on_clusters : NULL;
    plan.freedom.centers = plan.freedom.own_scales = false;
    plan.freedom.shared_scales &= !job->options.init;
    /* With nothing to choose and ample rows, the training errors can stand in for validation. */
    if (job->centers.means && job->width && !job->options.init &&
        job->view.rows >= ROWS_TO_SKIP_VALIDATION * plan.top) {
        TRY(centers_as_given(job, committee.drafts));
        TRY(draft_solve(job->fit.ctx, &job->view, true, committee.drafts));
        *out = committee.drafts[0].net;
        job->fit.converged = true;
        return draft_check(job->fit.ctx, committee.drafts);
    }
    TRY(search(job, plan, &committee));
    return committee_network(job, &committee, SIZE_MAX, out);
}

/* One network, trained to the end on all the rows. */
static radial_status refine(struct rbf_job *job, struct plan plan, descent *descend, size_t steps,
                            struct network *out) {
    struct committee committee;
    plan.reports = false;
    TRY(search(job, plan, &committee));
    TRY(descend(job,
                (struct course){&job->view, plan.freedom, fit_iterations(&job->fit, steps),
                                fit_tolerance(&job->fit, 1e-6), true},
                committee.drafts));
    TRY(committee_network(job, &committee, SIZE_MAX, out));
    /* Validation judged the start. Given enough rows, the end is better judged by its own errors.
     */
    job->moved = nonlinear_count(&committee.drafts[0].net);
    if (job->view.rows > 2 * job->moved)
        job->held_out.outputs = NULL;
    return RADIAL_OK;
}

radial_status train_lbfgs(struct rbf_job *job, struct network *out) {
    struct plan plan;
    TRY(plan_new(job, &plan));
    return refine(job, plan, descend_lbfgs, 500, out);
}

radial_status train_lm(struct rbf_job *job, struct network *out) {
    enum { USUAL_COLUMNS = 600 };
    struct plan plan;
    TRY(plan_new(job, &plan));
    size_t per_unit = 2 * job->view.inputs + 1;
    if (plan.place && !job->options.units)
        plan.top = min_size(plan.top, max_size(1, USUAL_COLUMNS / per_unit));
    if (plan.top * per_unit > MARQUARDT_MOST_COLUMNS)
        return fail(job->fit.ctx, RADIAL_INVALID,
                    "method 'lm' takes at most %d parameters, not %zu: use 'lbfgs'",
                    MARQUARDT_MOST_COLUMNS, plan.top * per_unit);
    return refine(job, plan, descend_marquardt, 100, out);
}
