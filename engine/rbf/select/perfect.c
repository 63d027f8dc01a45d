#include "rbf/select/perfect.h"

/* The multiply-adds that each descent may spend. */
static const double WORK = 4e9;

static size_t adam_steps(size_t rows, const struct network *net) {
    double per_unit = (double)net->units / 2 + 8 * (double)net->d + 100;
    return (size_t)fmin(500, WORK / ((double)rows * (double)net->units * per_unit));
}

static size_t marquardt_steps(size_t rows, const struct network *net) {
    double columns = (double)(net->units + shape_count(net));
    return (size_t)fmin(60, 2 * WORK / (columns * columns * ((double)rows + columns / 2)));
}

static radial_status train_to_the_end(struct rbf_job *job, const struct plan *plan,
                                      const struct view *view, struct draft *draft) {
    struct course course = {view, plan->freedom, adam_steps(view->rows, &draft->net), 1e-5};
    TRY(descend_adam(job, course, draft));
    course.steps = marquardt_steps(view->rows, &draft->net);
    if (course.steps >= 25) /* fewer would not get far */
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

radial_status try_perfecting(struct rbf_job *job, const struct plan *plan,
                             struct committee *committee) {
    const double SMALL_ERROR = 1e-3;
    radial_context *ctx = job->fit.ctx;
    struct draft draft = committee->drafts[0];
    if (job->classifies || !plan->freedom.centers || job->fit.stopped ||
        committee->verdict.error > SMALL_ERROR || draft.net.units == 0 ||
        adam_steps(job->view.rows, &draft.net) < 50)
        return RADIAL_OK;
    double ratio = 0;
    TRY(draft_copy(ctx, &draft, draft.net.units, &draft));
    TRY(train_to_the_end(job, plan, committee->folds->training, &draft));
    TRY(folds_ratio(ctx, committee->folds, &draft.net, &committee->verdict, &ratio));

    if (!(ratio < 1))
        return RADIAL_OK;
    struct view rows;
    struct random random = random_stream(job->options.fit.seed, 4);
    TRY(shuffle_rows(job, &random, &rows));
    committee->drafts[0] = draft;
    committee->shares = NULL;
    /* Small networks can still afford some company. */
    committee->averaged = min_size(plan->members, min_size(3, plan->top / draft.net.units));
    for (size_t m = 0; m < committee->averaged; m++)
        TRY(train_to_the_end(job, plan, &rows, &committee->drafts[m]));
    committee->verdict.error *= ratio;
    committee->verdict.ratio *= ratio;
    committee_report(job, committee);
    return ctx->status;
}
