#include "rbf/folds.h"

#include "core/random.h"
#include "rbf/outputs.h"

enum { MOST_ROWS = 1 << 16, LEAST_ROWS = 1 << 12, MOST_CELLS = 1 << 22 };

size_t folds_rows(const struct view *view) {
    return min_size(view->rows,
                    min_size(MOST_ROWS, max_size(LEAST_ROWS, MOST_CELLS / view_width(view))));
}

/* The first or second member that a trial row is kept from. */
static size_t judge_of(const struct folds *folds, size_t row, size_t which) {
    return (row + which) % folds->members;
}

/* No member loses more than a quarter of the rows. */
static size_t count_trial_rows(size_t rows, size_t members, bool is_series) {
    size_t affordable = is_series || members <= 2 ? rows / 5 : rows * members / 8;
    return max_size(1, min_size(affordable, max_size(2000, rows / 8)));
}

radial_status folds_new(const struct rbf_job *job, size_t members, struct folds *out) {
    radial_context *ctx = job->fit.ctx;
    size_t rows = folds_rows(&job->view);
    size_t trial_rows = count_trial_rows(rows, members, job->is_series);
    size_t *order = SCRATCH(ctx, size_t, rows);
    size_t *kept = SCRATCH(ctx, size_t, rows);
    struct view sample;
    TRY(view_sample(ctx, &job->view, rows, job->options.fit.seed, &sample));
    struct random random = random_stream(job->options.fit.seed, 0);
    random_order(&random, order, rows);
    for (size_t t = 0; t < trial_rows; t++)
        kept[t] = job->is_series ? rows - trial_rows + t : order[t];
    out->members = members;
    TRY(view_gather(ctx, &sample, kept, trial_rows, &out->trial));

    size_t *shuffled = SCRATCH(ctx, size_t, rows);
    for (size_t m = 0; m < members && shuffled; m++) {
        size_t count = 0;
        random_order(&random, shuffled, rows);
        for (size_t i = 0; i < rows; i++) {
            size_t t = shuffled[i];
            bool held = job->is_series ? order[t] >= rows - trial_rows
                                       : t < trial_rows &&
                                             (judge_of(out, t, 0) == m || judge_of(out, t, 1) == m);
            if (!held || rows == 1)
                kept[count++] = order[t];
        }
        TRY(view_gather(ctx, &sample, kept, count, &out->training[m]));
    }
    return ctx->status;
}

static double row_weight(const struct view *gathered, size_t row) {
    return gathered->weights ? ((const double *)gathered->weights->cells)[row] : 1;
}

/* Returns the error for one output, and fills in its column of the verdict's outputs. */
static double judge_output(const struct rbf_job *job, const struct folds *folds, double **outputs,
                           size_t o, size_t averaged, double *joint) {
    const struct view *trial = &folds->trial;
    const double *y = gathered_cells(trial, trial->inputs + o);
    double shared = 0;
    double own = 0;
    for (size_t t = 0, cell = o; t < trial->rows; t++, cell += trial->targets) {
        double errors[2];
        joint[cell] = 0;
        for (size_t which = 0; which < 2; which++) {
            double output = outputs[judge_of(folds, t, which)][cell];
            joint[cell] += output / 2;
            errors[which] = (job->classifies ? fmin(1, fmax(0, output)) : output) - y[t];
        }
        shared += row_weight(trial, t) * errors[0] * errors[1];
        own += row_weight(trial, t) * (errors[0] - errors[1]) * (errors[0] - errors[1]) / 2;
    }
    double of_pair = shared + own / 2;
    /* A few rows can make the shared part negative. */
    double error = fmax(shared + own / (double)averaged, of_pair / 2);
    for (size_t t = 0, cell = o; t < trial->rows && !job->classifies && of_pair > 0;
         t++, cell += trial->targets)
        joint[cell] = y[t] + (joint[cell] - y[t]) * sqrt(error / of_pair);
    return error / trial->weight;
}

radial_status folds_judge(const struct rbf_job *job, const struct folds *folds,
                          const struct network *const *nets, size_t averaged, struct verdict *out) {
    radial_context *ctx = job->fit.ctx;
    size_t targets = folds->trial.targets;
    *out = (struct verdict){.outputs = SCRATCH(ctx, double, folds->trial.rows *targets)};
    struct pool mark = ctx->scratch;
    double *outputs[MOST_MEMBERS];
    for (size_t m = 0; m < folds->members; m++)
        TRY(network_outputs(ctx, nets[m], &folds->trial, &outputs[m]));
    double sum = 0;
    for (size_t o = 0; o < targets; o++) {
        double error = judge_output(job, folds, outputs, o, averaged, out->outputs) + EXACT_ERROR;
        sum += job->classifies ? error : log(error);
    }
    out->error = job->classifies ? sum / (double)targets : exp(sum / (double)targets);
    pool_rewind(&ctx->scratch, mark);
    return ctx->status;
}

double folds_margin(const struct folds *folds, const struct verdict *challenger,
                    const struct verdict *holder) {
    const struct view *trial = &folds->trial;
    double sum = 0;
    double squares = 0;
    for (size_t t = 0; t < trial->rows; t++) {
        double gain = 0;
        for (size_t o = 0; o < trial->targets; o++) {
            double y = gathered_cells(trial, trial->inputs + o)[t];
            double old = holder->outputs[t * trial->targets + o] - y;
            double new = challenger->outputs[t * trial->targets + o] - y;
            gain += row_weight(trial, t) * (old * old - new *new);
        }
        sum += gain;
        squares += gain * gain;
    }
    return sum / sqrt(fmax(squares - sum * sum / (double)trial->rows, 1e-300));
}
