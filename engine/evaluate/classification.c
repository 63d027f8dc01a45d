/* A classifier's scores, beside those of always giving the classes' shares. */
#include "evaluate/ranking.h"
#include "evaluate/scores.h"

/* Over all the classes that are ranked. Each takes 56 bytes, so ranking stays under 60 MB. */
enum { MOST_THRESHOLDS = 1 << 20 };
/* Of two classes the second is positive, as is the custom, unless the first is clearly the rarer.
 * The margin keeps the choice the same from one sample of balanced rows to the next. */
#define CLEARLY_RARER 0.4

/* Weights of rows. Long sums keep 12 digits over any number of them. */
struct class_sums {
    long double actual, predicted, right;
};

struct tally {
    const struct truth *truth;
    struct predictions *predictions;
    radial_decision decision;
    double *confusion;
    bool lists_all; /* every row offers a threshold, and not just the class's own */
    struct class_sums *sums;
    size_t *class_rows;
    struct ranking *rankings;
    size_t first_scored, end_scored; /* the positive class, or else all */
    long double weight, loss;
    size_t rows;
};

static radial_status count_classes(radial_context *ctx, struct tally *tally) {
    const struct truth *truth = tally->truth;
    for (size_t first = 0; first < truth->weighed.rows; first += TILE_ROWS) {
        struct known tile;
        TRY(truth_read(ctx, truth, 0, first, &tile));
        for (size_t t = 0; t < tile.count; t++) {
            tally->sums[(size_t)tile.values[t]].actual += tile.weights[t];
            tally->class_rows[(size_t)tile.values[t]] += tile.weights[t] > 0;
        }
    }
    for (size_t c = 0; c < truth->classes; c++) {
        tally->weight += tally->sums[c].actual;
        tally->rows += tally->class_rows[c];
    }
    size_t *positive = &tally->decision.positive;
    if (*positive == RADIAL_NO_CLASS && truth->classes == 2)
        *positive = tally->sums[0].actual >= CLEARLY_RARER * tally->weight;
    tally->first_scored = *positive == RADIAL_NO_CLASS ? 0 : *positive;
    tally->end_scored = *positive == RADIAL_NO_CLASS ? truth->classes : *positive + 1;
    return tally->rows > 0 ? RADIAL_OK : fail_no_target(ctx, truth, 0);
}

static void add_tile(struct tally *tally, const struct known *tile, const double *probabilities) {
    size_t classes = tally->truth->classes;
    double loss = 0;
    for (size_t t = 0; t < tile->count; t++, probabilities += classes) {
        double weight = tile->weights[t];
        if (weight == 0)
            continue;
        size_t actual = (size_t)tile->values[t];
        size_t predicted = decide(tally->decision, probabilities, classes);
        size_t offering = tally->lists_all ? tally->first_scored : actual;
        if (offering >= tally->first_scored && offering < tally->end_scored)
            ranking_offer(&tally->rankings[offering], probabilities[offering]);
        loss += weight * log_loss_of(probabilities[actual]);
        tally->sums[predicted].predicted += weight;
        tally->sums[predicted].right += weight * (predicted == actual);
        if (tally->confusion)
            tally->confusion[actual * classes + predicted]++;
    }
    tally->loss += loss;
}

static void rank_tile(struct tally *tally, const struct known *tile, const double *probabilities) {
    for (size_t c = tally->first_scored; c < tally->end_scored; c++)
        ranking_count(&tally->rankings[c], tile, probabilities, tally->truth->classes, c);
}

static radial_status pass(radial_context *ctx, struct tally *tally,
                          void visit(struct tally *, const struct known *, const double *)) {
    for (size_t first = 0; first < tally->truth->weighed.rows; first += TILE_ROWS) {
        struct known tile;
        const double *probabilities = predictions_at(ctx, tally->predictions, first);
        TRY(ctx->status);
        TRY(truth_read(ctx, tally->truth, 0, first, &tile));
        visit(tally, &tile, probabilities);
    }
    return RADIAL_OK;
}

/* Completes a tally that has the fields up to `lists_all`. */
static radial_status tally_rows(radial_context *ctx, struct tally *tally) {
    size_t classes = tally->truth->classes;
    tally->sums = SCRATCH(ctx, struct class_sums, classes);
    tally->class_rows = SCRATCH(ctx, size_t, classes);
    tally->rankings = SCRATCH(ctx, struct ranking, classes);
    TRY(ctx->status);
    TRY(count_classes(ctx, tally));
    size_t scored = tally->rows > MOST_THRESHOLDS ? tally->end_scored - tally->first_scored : 1;
    for (size_t c = tally->first_scored; c < tally->end_scored; c++)
        TRY(ranking_new(ctx, tally->lists_all ? tally->rows : tally->class_rows[c],
                        MOST_THRESHOLDS / scored, &tally->rankings[c]));
    TRY(pass(ctx, tally, add_tile));
    for (size_t c = tally->first_scored; c < tally->end_scored; c++)
        TRY(ranking_sort(ctx, &tally->rankings[c]));
    return pass(ctx, tally, rank_tile);
}

/* Means are over the classes that occur or are predicted, and 0 / 0 is 0, as in scikit-learn. But a
 * positive class that no row has gets no scores: its zeros would drag down a mean over folds. */
static void score_labels(const struct tally *tally, const struct class_sums *sums,
                         radial_rbf_scores *out) {
    long double right = 0;
    for (size_t c = 0; c < tally->truth->classes; c++)
        right += sums[c].right;
    out->accuracy = (double)(right / tally->weight);
    if (tally->decision.positive != RADIAL_NO_CLASS && sums[tally->decision.positive].actual == 0)
        return;
    double counted = 0;
    out->precision = out->recall = 0;
    for (size_t c = tally->first_scored; c < tally->end_scored; c++) {
        out->precision += sums[c].right > 0 ? (double)(sums[c].right / sums[c].predicted) : 0;
        out->recall += sums[c].right > 0 ? (double)(sums[c].right / sums[c].actual) : 0;
        counted += sums[c].actual + sums[c].predicted > 0;
    }
    out->precision /= counted;
    out->recall /= counted;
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
static void score_rankings(const struct tally *tally, radial_assessment *out) {
    struct areas sum = {0};
    double shares = 0;
    double counted = 0;
    for (size_t c = tally->first_scored; c < tally->end_scored; c++) {
        struct areas areas = ranking_areas(&tally->rankings[c]);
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
}

radial_status score_classes(radial_context *ctx, const struct truth *truth,
                            struct predictions *predictions, radial_decision decision,
                            radial_assessment *out, double *confusion) {
    struct tally tally = {truth, predictions, decision, confusion};
    if (confusion)
        memset(confusion, 0, truth->classes * truth->classes * sizeof *confusion);
    TRY(tally_rows(ctx, &tally));
    out->rows = tally.rows;
    out->positive = tally.decision.positive;
    out->model.log_loss = (double)(tally.loss / tally.weight);
    score_labels(&tally, tally.sums, &out->model);
    score_rankings(&tally, out);
    return score_baseline(ctx, &tally, &out->baseline);
}

static radial_status thresholds(radial_context *ctx, const radial_rbf *net,
                                const radial_dataset *data, size_t positive, radial_dataset **out) {
    struct truth truth;
    struct predictions predictions;
    struct tally tally = {&truth, &predictions, {positive, NAN}, .lists_all = true};
    TRY(decision_check(ctx, net, tally.decision));
    TRY(truth_open(ctx, net, data, &truth));
    TRY(predictions_open(ctx, net, data, &predictions));
    TRY(tally_rows(ctx, &tally));
    *out = ranking_table(ctx, &tally.rankings[tally.decision.positive]);
    return ctx->status;
}

radial_status radial_rbf_thresholds(radial_context *ctx, const radial_rbf *net,
                                    const radial_dataset *data, size_t positive,
                                    radial_dataset **out) {
    return CALL_MAKING(ctx, out, thresholds(ctx, net, data, positive, out));
}
