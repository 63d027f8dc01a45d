#include "rbf/select/score.h"

radial_status score_new(radial_context *ctx, const struct loss *loss, const struct view *rows,
                        struct score *out) {
    *out = (struct score){loss, rows, SCRATCH(ctx, double, (rows->rows * rows->targets)),
                          SCRATCH(ctx, double, rows->targets), SCRATCH(ctx, double, rows->targets)};
    return ctx->status;
}

static size_t span_of(const struct score *score) {
    return loss_span(score->loss, score->rows->targets);
}

/* The rows' losses: the largest, and the sum of the others. */
struct tally {
    double largest, others;
};

static void tally_add(struct tally *tally, double loss) {
    tally->others += loss > tally->largest ? tally->largest : loss;
    tally->largest = loss > tally->largest ? loss : tally->largest;
}

/* The largest counts for no more than all the others. A row far out in the inputs, once held out,
 * is missed by every network, and which of them misses it least is chance. */
static double capped(const struct score *score, struct tally tally) {
    return score->loss == &squared_loss && score->rows->rows >= FEWEST_TO_OUTVOTE
               ? fmin(tally.largest, tally.others)
               : tally.largest;
}

static double mean_loss(const struct score *score, const double *outputs, size_t first) {
    const struct view *rows = score->rows;
    size_t span = span_of(score);
    struct tally tally = {0};
    for (size_t t = 0; t < rows->rows; t++)
        tally_add(&tally,
                  gathered_weight(rows, t) *
                      score->loss->of_row(rows, t, first, span, outputs + t * rows->targets));
    return (tally.others + capped(score, tally)) / rows->weight + EXACT_LOSS;
}

/* Sets the score's outputs from `first` on to (1 - share) a + share b, and returns their loss. */
static double mix(struct score *score, const double *a, const double *b, double share,
                  size_t first) {
    size_t outputs = score->rows->targets, span = span_of(score);
    for (size_t t = 0; t < score->rows->rows; t++)
        for (size_t i = t * outputs + first; i < t * outputs + first + span; i++)
            score->outputs[i] = (1 - share) * a[i] + share * b[i];
    return score->of_pair[first] = mean_loss(score, score->outputs, first);
}

static void sum_up(struct score *score) {
    size_t outputs = score->rows->targets, span = span_of(score);
    double logs = 0;
    for (size_t o = 0; o < outputs; o += span)
        logs += log(score->of_all[o]);
    score->value = exp(logs * (double)span / (double)outputs);
}

void score_pair(struct score *score, const double *first, const double *second, size_t averaged) {
    for (size_t o = 0; o < score->rows->targets; o += span_of(score)) {
        double of_pair = mix(score, first, second, 0.5, o);
        double of_one = (mean_loss(score, first, o) + mean_loss(score, second, o)) / 2;
        /* A few rows can make the shared part negative. */
        score->of_all[o] =
            fmax(of_pair - (1 - 2 / (double)averaged) * (of_one - of_pair), of_pair / 2);
    }
    sum_up(score);
}

void score_scale(struct score *score, double factor) {
    for (size_t o = 0; o < score->rows->targets; o++)
        score->of_all[o] *= factor;
    sum_up(score);
}

double row_loss(const struct score *score, const double *outputs, size_t row) {
    const struct view *rows = score->rows;
    return gathered_weight(rows, row) *
           score->loss->of_row(rows, row, 0, rows->targets, outputs + row * rows->targets);
}

static double row_limit(const struct score *score) {
    struct tally tally = {0};
    for (size_t t = 0; t < score->rows->rows; t++)
        tally_add(&tally, row_loss(score, score->outputs, t));
    return capped(score, tally);
}

/* Squared errors are taken to be normal, with the variance that each loss gives. */
static double gain_between(const struct score *score, double before, double after) {
    return score->rows->weight *
           (score->loss == &softmax_loss ? before - after : log(before / after) / 2);
}

double score_gain(const struct score *challenger, const struct score *holder) {
    double gain = 0;
    for (size_t o = 0; o < holder->rows->targets; o += span_of(holder))
        gain += gain_between(holder, holder->of_all[o], challenger->of_all[o]);
    return gain;
}

double score_margin(const struct score *challenger, const struct score *holder) {
    size_t rows = holder->rows->rows;
    double sum = 0, squares = 0, limits[] = {row_limit(holder), row_limit(challenger)};
    for (size_t t = 0; t < rows; t++) {
        double gain = fmin(limits[0], row_loss(holder, holder->outputs, t)) -
                      fmin(limits[1], row_loss(challenger, challenger->outputs, t));
        sum += gain;
        squares += gain * gain;
    }
    return sum / sqrt(fmax(squares - sum * sum / (double)rows, 1e-300));
}

/* What averaging saves of each part falls with the square of its share. */
static double try_share(const struct score *a, const struct score *b, double share, size_t o,
                        struct score *out) {
    double of_pair = mix(out, a->outputs, b->outputs, share, o);
    double saved = (1 - share) * (1 - share) * (a->of_pair[o] - a->of_all[o]) +
                   share * share * (b->of_pair[o] - b->of_all[o]);
    double least_ratio = fmin(a->of_all[o] / a->of_pair[o], b->of_all[o] / b->of_pair[o]);
    return out->of_all[o] = fmax(of_pair - saved, fmin(1, least_ratio) * of_pair);
}

/* Walks from the better of the two towards the other, while that helps. */
static double best_share(const struct score *a, const struct score *b, double price, size_t o,
                         struct score *out) {
    double start = b->of_all[o] < a->of_all[o], step = (1 - 2 * start) / SHARE_STEPS;
    double alone = fmin(a->of_all[o], b->of_all[o]), least = alone, share = start;
    for (int i = 1; i < SHARE_STEPS; i++) {
        double loss = try_share(a, b, share + step, o, out);
        if (!(loss < least))
            break;
        least = loss;
        share += step;
    }
    return gain_between(out, alone, least) > price ? share : start;
}

radial_status score_blend(radial_context *ctx, const struct score *a, const struct score *b,
                          double price, double *shares, struct score *out) {
    TRY(score_new(ctx, a->loss, a->rows, out));
    size_t span = span_of(a);
    for (size_t first = 0; first < a->rows->targets; first += span) {
        double share = best_share(a, b, price, first, out);
        try_share(a, b, share, first, out);
        for (size_t o = first; o < first + span; o++)
            shares[o] = share;
    }
    sum_up(out);
    return RADIAL_OK;
}

struct held_out score_predictions(struct score *score) {
    struct held_out held_out = {*score->rows, score->outputs};
    size_t outputs = held_out.view.targets;
    for (size_t o = 0; o < outputs && !score->loss->is_joint; o++)
        for (size_t t = 0; t < held_out.view.rows; t++)
            held_out.outputs[t * outputs + o] +=
                (sqrt(score->of_all[o] / score->of_pair[o]) - 1) * held_out_error(&held_out, t, o);
    return held_out;
}

radial_status set_held_out(struct rbf_job *job, const struct folds *folds, struct score *score) {
    job->held_out = score_predictions(score);
    job->held_out.view = folds->validation; /* with all the inputs */
    job->held_rows = SCRATCH(job->fit.ctx, size_t, folds->validation.rows);
    for (size_t t = 0; job->held_rows && t < folds->validation.rows; t++)
        job->held_rows[t] = folds->rows[folds->held[t]];
    return job->fit.ctx->status;
}

double report_candidate(struct rbf_job *job, size_t units, const struct score *score) {
    struct branch candidate = add_record(job->fit.candidates, NULL);
    double loss = score->value * job->error_scale;
    add_count(candidate, "units", units);
    add_number(candidate, "score", loss);
    return loss;
}
