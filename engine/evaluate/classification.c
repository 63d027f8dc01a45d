/* A classifier's scores, beside those of always giving the classes' shares. */
#include "evaluate/ranking.h"
#include "evaluate/scores.h"

/* Ranking keeps every probability. Beyond this many (256 MB) it takes a sample of the rows. */
enum { MOST_RANKED_CELLS = 1 << 25 };
/* Of two classes the second is positive, as is the custom, unless the first is clearly the rarer.
 * The margin keeps the choice the same from one sample of balanced rows to the next. */
#define CLEARLY_RARER 0.4

/* Weights of rows. Long sums keep 12 digits over any number of them. */
struct class_sums {
    long double actual, predicted, right;
};

struct tally {
    const struct truth *truth;
    radial_decision decision;
    struct class_sums *sums;
    long double weight, loss;
    size_t rows;
    double *confusion;
    struct scored_rows ranked;
    size_t most_ranked, run, next_ranked; /* see sampled_row */
};

static radial_status count_classes(radial_context *ctx, struct tally *tally) {
    const struct truth *truth = tally->truth;
    for (size_t first = 0; first < truth->weighed.rows; first += TILE_ROWS) {
        double y[TILE_ROWS];
        double w[TILE_ROWS];
        size_t count = min_size(TILE_ROWS, truth->weighed.rows - first);
        TRY(truth_read(ctx, truth, 0, first, count, y));
        rows_weights(&truth->weighed, first, count, w);
        for (size_t t = 0; t < count; t++)
            if (!isnan(y[t]) && w[t] > 0) {
                tally->sums[(size_t)y[t]].actual += w[t];
                tally->rows++;
            }
    }
    for (size_t c = 0; c < truth->classes; c++)
        tally->weight += tally->sums[c].actual;
    if (tally->decision.positive == RADIAL_NO_CLASS && truth->classes == 2)
        tally->decision.positive = tally->sums[0].actual >= CLEARLY_RARER * tally->weight;
    return tally->rows > 0 ? RADIAL_OK : fail_no_target(ctx, truth, 0);
}

static bool is_ranked(struct tally *tally, size_t row) {
    size_t rows = tally->truth->weighed.rows;
    if (rows == tally->most_ranked)
        return true;
    if (row != tally->next_ranked)
        return false;
    if (++tally->run < tally->most_ranked)
        tally->next_ranked = sampled_row(rows, tally->most_ranked, tally->run, 0);
    return true;
}

static radial_status add_tile(radial_context *ctx, struct tally *tally, size_t first, size_t count,
                              double *probabilities) {
    size_t classes = tally->truth->classes;
    struct scored_rows *ranked = &tally->ranked;
    double y[TILE_ROWS];
    double w[TILE_ROWS];
    TRY(truth_read(ctx, tally->truth, 0, first, count, y));
    rows_weights(&tally->truth->weighed, first, count, w);
    double loss = 0;
    for (size_t t = 0; t < count; t++, probabilities += classes) {
        bool keep = is_ranked(tally, first + t);
        if (isnan(y[t]) || w[t] == 0)
            continue;
        size_t actual = (size_t)y[t];
        if (keep) {
            memcpy(ranked->probabilities + ranked->count * classes, probabilities,
                   classes * sizeof *probabilities);
            ranked->weights[ranked->count] = w[t];
            ranked->truths[ranked->count++] = (uint32_t)actual;
        }
        loss += w[t] * log_loss_of(probabilities[actual]);
        size_t predicted = decide(tally->decision, probabilities, classes);
        tally->sums[predicted].predicted += w[t];
        tally->sums[predicted].right += w[t] * (predicted == actual);
        if (tally->confusion)
            tally->confusion[actual * classes + predicted]++;
    }
    tally->loss += loss;
    return RADIAL_OK;
}

/* Completes a tally that has its truth, decision and confusion. */
static radial_status tally_rows(radial_context *ctx, const radial_rbf *net,
                                const radial_dataset *data, struct tally *tally) {
    size_t classes = tally->truth->classes;
    size_t batch = batch_rows(data->rows, classes);
    size_t most = tally->most_ranked = min_size(data->rows, MOST_RANKED_CELLS / classes);
    tally->next_ranked = sampled_row(data->rows, most, 0, 0);
    tally->sums = SCRATCH(ctx, struct class_sums, classes);
    tally->ranked.classes = classes;
    tally->ranked.probabilities = pool_raw(ctx, &ctx->scratch, most * classes, sizeof(double));
    tally->ranked.weights = pool_raw(ctx, &ctx->scratch, most, sizeof(double));
    tally->ranked.truths = pool_raw(ctx, &ctx->scratch, most, sizeof(uint32_t));
    double *probabilities = pool_raw(ctx, &ctx->scratch, batch * classes, sizeof(double));
    TRY(ctx->status);
    TRY(count_classes(ctx, tally));
    if (tally->confusion)
        memset(tally->confusion, 0, classes * classes * sizeof *tally->confusion);
    for (size_t first = 0; first < data->rows; first += batch) {
        size_t count = min_size(batch, data->rows - first);
        TRY(predict_rows(ctx, net, data, first, count, probabilities));
        for (size_t t = 0; t < count; t += TILE_ROWS)
            TRY(add_tile(ctx, tally, first + t, min_size(TILE_ROWS, count - t),
                         probabilities + t * classes));
    }
    return RADIAL_OK;
}

static bool is_scored(const struct tally *tally, size_t c) {
    return tally->decision.positive == RADIAL_NO_CLASS || tally->decision.positive == c;
}

/* Means are over the classes that occur or are predicted, and 0 / 0 is 0, as in scikit-learn. */
static void score_labels(const struct tally *tally, const struct class_sums *sums,
                         radial_rbf_scores *out) {
    long double right = 0;
    size_t counted = 0;
    out->precision = out->recall = 0;
    for (size_t c = 0; c < tally->truth->classes; c++) {
        right += sums[c].right;
        if (!is_scored(tally, c) || sums[c].actual + sums[c].predicted == 0)
            continue;
        out->precision += sums[c].right > 0 ? (double)(sums[c].right / sums[c].predicted) : 0;
        out->recall += sums[c].right > 0 ? (double)(sums[c].right / sums[c].actual) : 0;
        counted++;
    }
    out->accuracy = (double)(right / tally->weight);
    out->precision /= (double)max_size(counted, 1);
    out->recall /= (double)max_size(counted, 1);
}

static radial_status score_baseline(radial_context *ctx, const struct tally *tally,
                                    radial_rbf_scores *out) {
    size_t classes = tally->truth->classes;
    struct class_sums *sums = SCRATCH(ctx, struct class_sums, classes);
    double *shares = SCRATCH(ctx, double, classes);
    TRY(ctx->status);
    out->log_loss = 0;
    for (size_t c = 0; c < classes; c++) {
        sums[c].actual = tally->sums[c].actual;
        shares[c] = (double)(sums[c].actual / tally->weight);
        out->log_loss += shares[c] * log_loss_of(shares[c]);
    }
    struct class_sums *always = &sums[decide(tally->decision, shares, classes)];
    always->predicted = tally->weight;
    always->right = always->actual;
    score_labels(tally, sums, out);
    return RADIAL_OK;
}

/* A constant ties all rows: its AUC is a half, and its average precision the class's share. */
static radial_status score_rankings(radial_context *ctx, const struct tally *tally,
                                    radial_assessment *out) {
    struct areas sum = {0};
    double shares = 0;
    double counted = 0;
    for (size_t c = 0; c < tally->truth->classes; c++) {
        if (!is_scored(tally, c) || tally->sums[c].actual == 0)
            continue;
        struct pool mark = ctx->scratch;
        struct ranking ranking;
        TRY(ranking_new(ctx, &tally->ranked, c, &ranking));
        struct areas areas = ranking_areas(&ranking);
        pool_rewind(&ctx->scratch, mark);
        if (isnan(areas.auc))
            continue;
        sum.auc += areas.auc;
        sum.average_precision += areas.average_precision;
        shares += (double)(tally->sums[c].actual / tally->weight);
        counted++;
    }
    if (counted > 0) {
        out->model.auc = sum.auc / counted;
        out->model.average_precision = sum.average_precision / counted;
        out->baseline.auc = 0.5;
        out->baseline.average_precision = shares / counted;
    }
    return RADIAL_OK;
}

radial_status score_classes(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                            const struct truth *truth, radial_decision decision,
                            radial_assessment *out, double *confusion) {
    struct tally tally = {truth, decision};
    tally.confusion = confusion;
    TRY(tally_rows(ctx, net, data, &tally));
    out->rows = tally.rows;
    out->positive = tally.decision.positive;
    out->model.log_loss = (double)(tally.loss / tally.weight);
    score_labels(&tally, tally.sums, &out->model);
    TRY(score_baseline(ctx, &tally, &out->baseline));
    return score_rankings(ctx, &tally, out);
}

static radial_status thresholds(radial_context *ctx, const radial_rbf *net,
                                const radial_dataset *data, size_t positive, radial_dataset **out) {
    struct truth truth;
    struct ranking ranking;
    struct tally tally = {&truth, {positive, NAN}};
    TRY(decision_check(ctx, net, tally.decision));
    TRY(truth_open(ctx, net, data, &truth));
    TRY(tally_rows(ctx, net, data, &tally));
    TRY(ranking_new(ctx, &tally.ranked, tally.decision.positive, &ranking));
    *out = ranking_table(ctx, &ranking);
    return ctx->status;
}

radial_status radial_rbf_thresholds(radial_context *ctx, const radial_rbf *net,
                                    const radial_dataset *data, size_t positive,
                                    radial_dataset **out) {
    return CALL_MAKING(ctx, out, thresholds(ctx, net, data, positive, out));
}
