#include "rbf/select/folds.h"

#include "core/random.h"
#include "rbf/train/outputs.h"

#include <string.h>

enum { MOST_ROWS = 1 << 16, LEAST_ROWS = 1 << 12, MOST_CELLS = 1 << 22 };

size_t folds_rows(const struct view *view) {
    return min_size(view->rows,
                    min_size(MOST_ROWS, max_size(LEAST_ROWS, MOST_CELLS / view_width(view))));
}

/* The trial rows form a block for each member, which is kept from it and from the next. */
static size_t block_of(const struct folds *folds, size_t row) {
    return row * folds->members / folds->trial.rows;
}

static size_t block_start(const struct folds *folds, size_t block) {
    return (block * folds->trial.rows + folds->members - 1) / folds->members;
}

static bool is_kept_from(const struct folds *folds, size_t row, size_t member) {
    size_t block = block_of(folds, row);
    return folds->is_series || block == member || (block + 1) % folds->members == member;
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
    out->is_series = job->is_series;
    TRY(view_gather(ctx, &sample, kept, trial_rows, &out->trial));

    size_t *shuffled = SCRATCH(ctx, size_t, rows);
    for (size_t m = 0; m < members && shuffled; m++) {
        size_t count = 0;
        random_order(&random, shuffled, rows);
        for (size_t i = 0; i < rows; i++) {
            size_t t = shuffled[i];
            bool held = job->is_series ? order[t] >= rows - trial_rows
                                       : t < trial_rows && is_kept_from(out, t, m);
            if (!held || rows == 1)
                kept[count++] = order[t];
        }
        TRY(view_gather(ctx, &sample, kept, count, &out->training[m]));
    }
    return ctx->status;
}

struct errors {
    double of_pair, of_average;
};

/* Also fills in the output's column of `joint`. */
static struct errors judge_output(const struct view *trial, double **outputs, size_t o,
                                  size_t averaged, double *joint) {
    const double *y = gathered_cells(trial, trial->inputs + o);
    double shared = 0;
    double own = 0;
    for (size_t t = 0, cell = o; t < trial->rows; t++, cell += trial->targets) {
        double misses[2] = {outputs[0][cell] - y[t], outputs[1][cell] - y[t]};
        joint[cell] = (outputs[0][cell] + outputs[1][cell]) / 2;
        double weight = gathered_weight(trial, t) / trial->weight;
        shared += weight * misses[0] * misses[1];
        own += weight * (misses[0] - misses[1]) * (misses[0] - misses[1]) / 2;
    }
    double of_pair = shared + own / 2 + EXACT_ERROR;
    /* A few rows can make the shared part negative. */
    return (struct errors){of_pair,
                           fmax(shared + own / (double)averaged + EXACT_ERROR, of_pair / 2)};
}

/* Each block's outputs by the first or second member that it was kept from. */
static radial_status predict_blocks(radial_context *ctx, const struct folds *folds,
                                    const struct draft *drafts, size_t which, double **out) {
    size_t targets = folds->trial.targets;
    *out = SCRATCH(ctx, double, (folds->trial.rows * targets));
    for (size_t block = 0; block < folds->members; block++) {
        size_t first = block_start(folds, block), rows = block_start(folds, block + 1) - first;
        struct view view;
        double *outputs = NULL;
        TRY(view_slice(ctx, &folds->trial, first, rows, &view));
        TRY(network_outputs(ctx, &drafts[(block + which) % folds->members].net, &view, &outputs));
        memcpy(*out + first * targets, outputs, rows * targets * sizeof *outputs);
    }
    return RADIAL_OK;
}

radial_status folds_judge(const struct rbf_job *job, const struct folds *folds,
                          const struct draft *drafts, size_t averaged, struct verdict *out) {
    radial_context *ctx = job->fit.ctx;
    size_t targets = folds->trial.targets;
    *out = (struct verdict){.outputs = SCRATCH(ctx, double, (folds->trial.rows * targets))};
    struct pool mark = ctx->scratch;
    double *outputs[2];
    for (size_t which = 0; which < 2; which++)
        TRY(predict_blocks(ctx, folds, drafts, which, &outputs[which]));
    double share = 1 / (double)targets;
    for (size_t o = 0; o < targets; o++) {
        struct errors e = judge_output(&folds->trial, outputs, o, averaged, out->outputs);
        out->error += share * (job->classifies ? e.of_average : log(e.of_average));
        out->ratio += share * e.of_average / e.of_pair;
    }
    out->error = job->classifies ? out->error : exp(out->error);
    pool_rewind(&ctx->scratch, mark);
    return ctx->status;
}

static double row_error(const struct view *trial, const double *outputs, size_t row) {
    double sum = 0;
    for (size_t o = 0; o < trial->targets; o++) {
        double miss =
            outputs[row * trial->targets + o] - gathered_cells(trial, trial->inputs + o)[row];
        sum += miss * miss;
    }
    return gathered_weight(trial, row) * sum;
}

double folds_margin(const struct folds *folds, const struct verdict *challenger,
                    const struct verdict *holder) {
    const struct view *trial = &folds->trial;
    double sum = 0;
    double squares = 0;
    for (size_t t = 0; t < trial->rows; t++) {
        double gain =
            row_error(trial, holder->outputs, t) - row_error(trial, challenger->outputs, t);
        sum += gain;
        squares += gain * gain;
    }
    return sum / sqrt(fmax(squares - sum * sum / (double)trial->rows, 1e-300));
}

radial_status folds_ratio(radial_context *ctx, const struct folds *folds, const struct network *net,
                          const struct verdict *verdict, double *ratio) {
    double *outputs = NULL;
    double sum = 0;
    double rows = 0;
    TRY(network_outputs(ctx, net, &folds->trial, &outputs));
    for (size_t t = 0; t < folds->trial.rows; t++)
        if (is_kept_from(folds, t, 0)) {
            double least = gathered_weight(&folds->trial, t) * verdict->error / 1000;
            sum += log((row_error(&folds->trial, outputs, t) + least) /
                       (verdict->ratio * row_error(&folds->trial, verdict->outputs, t) + least));
            rows++;
        }
    *ratio = exp(sum / rows);
    return RADIAL_OK;
}

struct trial folds_trial(const struct rbf_job *job, const struct folds *folds,
                         struct verdict *verdict) {
    struct trial trial = {folds->trial, verdict->outputs};
    size_t targets = trial.view.targets;
    for (size_t i = 0; i < trial.view.rows * targets && !job->classifies; i++)
        trial.outputs[i] +=
            (sqrt(verdict->ratio) - 1) * trial_miss(&trial, i / targets, i % targets);
    verdict->ratio = 1;
    return trial;
}

/* Going the part b of the way back to the base, a pair's squared error is misses + 2 b products +
 * b^2 squares. The whole average has (1 - b)^2 excess less. */
struct parabola {
    double misses, products, squares;
};

static struct parabola way_back(const struct view *view, const struct verdict *base,
                                const struct verdict *verdict, size_t first, size_t count) {
    struct trial trial = {*view, verdict->outputs};
    struct parabola p = {0};
    for (size_t t = 0; t < view->rows; t++)
        for (size_t o = first, cell = t * view->targets + o; o < first + count; o++, cell++) {
            double miss = trial_miss(&trial, t, o), weight = gathered_weight(view, t);
            double change = base->outputs[cell] - verdict->outputs[cell];
            p.misses += weight * miss * miss;
            p.products += weight * miss * change;
            p.squares += weight * change * change;
        }
    return p;
}

void folds_blend(const struct folds *folds, const struct verdict *base, size_t sharing,
                 struct verdict *verdict, double *shares) {
    size_t targets = folds->trial.targets;
    double ratio = verdict->ratio, part = (double)sharing / (double)targets;
    for (size_t first = 0; first < targets; first += sharing) {
        struct parabola p = way_back(&folds->trial, base, verdict, first, sharing);
        double excess = fmin(p.misses * (1 - ratio), p.squares / 2);
        double back =
            p.products + excess < 0 ? fmin(1, (p.products + excess) / (excess - p.squares)) : 0;
        for (size_t o = first; o < first + sharing; o++) {
            shares[o] = 1 - back;
            for (size_t i = o; i < folds->trial.rows * targets; i += targets)
                verdict->outputs[i] += back * (base->outputs[i] - verdict->outputs[i]);
        }
        double of_pair = p.misses + back * (2 * p.products + back * p.squares);
        double of_average = of_pair - (1 - back) * (1 - back) * excess;
        if (back > 0 && of_average > 0) {
            verdict->error *= pow(of_average / (p.misses - excess), part);
            verdict->ratio += part * (of_average / of_pair - ratio);
        }
    }
}
