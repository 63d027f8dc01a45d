#include "rbf/select/few_rows.h"

#include "rbf/train/outputs.h"

#include <string.h>

static radial_status fit_rows(struct rbf_job *job, const struct plan *plan, const struct view *rows,
                              size_t units, struct network *out) {
    radial_context *ctx = job->fit.ctx;
    struct random random = random_stream(job->options.fit.seed, 1);
    struct draft draft;
    TRY(draft_new(job, 0, &draft));
    TRY(draft_solve(ctx, rows, true, &draft));
    for (size_t size = min_size(units, FIRST_UNITS); draft.net.units < units; size = units) {
        TRY(plan->place(job, rows, size, &random, &draft));
        TRY(descend_adam(job, (struct course){rows, plan->freedom, plan->steps}, &draft));
        TRY(draft_solve(ctx, rows, true, &draft));
    }
    *out = draft.net;
    return draft_check(ctx, &draft);
}

static radial_status leave_one_out(struct rbf_job *job, const struct plan *plan,
                                   const struct view *all, size_t units, struct score *out) {
    radial_context *ctx = job->fit.ctx;
    size_t others[FEWEST_FOR_A_QUANTITY], outputs = all->targets;
    double *predictions = SCRATCH(ctx, double, (all->rows * outputs));
    TRY(score_new(ctx, job->classifies ? &brier_loss : &squared_loss, all, out));
    for (size_t t = 0; t < all->rows; t++) {
        struct pool mark = ctx->scratch;
        struct view rows, row;
        struct network net;
        double *prediction = NULL;
        for (size_t i = 0; i < all->rows; i++)
            others[i] = (t + 1 + i) % all->rows;
        TRY(view_gather(ctx, all, others, max_size(1, all->rows - 1), &rows));
        TRY(fit_rows(job, plan, &rows, units, &net));
        TRY(view_slice(ctx, all, t, 1, &row));
        TRY(network_outputs(ctx, &net, &row, &prediction));
        memcpy(predictions + t * outputs, prediction, outputs * sizeof *prediction);
        pool_rewind(&ctx->scratch, mark);
    }
    score_pair(out, predictions, predictions, 1);
    report_candidate(job, units, out);
    return ctx->status;
}

radial_status train_on_few_rows(struct rbf_job *job, struct plan plan, struct network *out) {
    struct view all;
    struct score best, with_units;
    size_t units = 0;
    TRY(view_gather(job->fit.ctx, &job->view, NULL, job->view.rows, &all));
    TRY(leave_one_out(job, &plan, &all, 0, &best));
    if (plan.top > 0) {
        TRY(leave_one_out(job, &plan, &all, plan.top, &with_units));
        /* A line needs two rows, and what is left tells the noise. A few labels are all exceptions
         * to each other, as XOR's are, and bounded outputs cannot run wild. */
        double gain = (all.weight - 2) / 2 * log(best.value / with_units.value);
        if (gain > PRICE_ON_FEW_ROWS || job->classifies || job->tail != TAIL_LINEAR) {
            units = plan.top;
            best = with_units;
        }
    }
    job->held_out = job->classifies ? (struct held_out){0} : score_predictions(&best);
    job->fit.converged = true;
    TRY(fit_rows(job, &plan, &all, units, out));
    return job->fit.stopped ? RADIAL_OK : fit_step(&job->fit, units, best.value * job->error_scale);
}
