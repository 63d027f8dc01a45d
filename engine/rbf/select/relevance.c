#include "rbf/select/relevance.h"

/* An input is idle unless the trial's error clearly rises when it is taken from other rows. */
static radial_status find_idle(const struct rbf_job *job, const struct committee *committee,
                               bool *idle, size_t *count) {
    const double CLEARLY = 2; /* standard errors */
    radial_context *ctx = job->fit.ctx;
    const struct view *trial = &committee->folds->trial;
    struct pool mark = ctx->scratch;
    struct folds muddled = *committee->folds;
    struct view others;
    size_t *order = SCRATCH(ctx, size_t, trial->rows);
    struct random random = random_stream(job->options.fit.seed, 2);
    TRY(view_slice(ctx, trial, 0, trial->rows, &muddled.trial));
    random_order(&random, order, trial->rows);
    TRY(view_gather(ctx, trial, order, trial->rows, &others));
    for (size_t a = 0; a < trial->inputs; a++) {
        struct pool before = ctx->scratch;
        struct verdict verdict;
        muddled.trial.features[a] = others.features[a];
        TRY(folds_judge(job, &muddled, committee->drafts, committee->averaged, &verdict));
        muddled.trial.features[a] = trial->features[a];
        idle[a] = folds_margin(&muddled, &committee->verdict, &verdict) < CLEARLY;
        *count += idle[a];
        pool_rewind(&ctx->scratch, before);
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status try_fewer_inputs(struct rbf_job *job, const struct plan *plan,
                               struct committee *committee) {
    const double OUT_OF_SIGHT = -30; /* a log scale from which no descent comes back */
    size_t d = job->view.inputs;
    size_t count = 0;
    bool *idle = SCRATCH(job->fit.ctx, bool, d);
    double *leaning = SCRATCH(job->fit.ctx, double, d);
    if (d == 1 || job->fit.stopped)
        return job->fit.ctx->status;
    TRY(find_idle(job, committee, idle, &count));

    if (count == d || 4 * count < d)
        return RADIAL_OK;
    struct plan fewer = *plan;
    struct committee rival;
    for (size_t a = 0; a < d; a++)
        leaning[a] = idle[a] ? OUT_OF_SIGHT : log((double)d / (double)(d - count)) / 2;
    fewer.leaning = leaning;
    TRY(search_committee(job, &fewer, &rival));
    if (folds_margin(rival.folds, &rival.verdict, &committee->verdict) > 1) {
        *committee = rival;
        for (size_t a = 0; a < d; a++)
            if (idle[a])
                fit_note(&job->fit, "no_effect", NULL,
                         "the units ignore column '%.100s', which showed no effect",
                         job->view.features[a].column->name);
    }
    return RADIAL_OK;
}
