/*
 * With TP and FP the weights of the positives and negatives in bin i and above, and P and N their
 * totals:
 *   AUC = sum (FP_i - FP_i-1) (TP_i + TP_i-1) / (2 P N), in which a tie counts a half;
 *   average precision = sum (TP_i - TP_i-1) / P * TP_i / (TP_i + FP_i).
 * Both are exact if every positive row's probability is a threshold. With m thresholds drawn from
 * those, the rows between two count as tied, which moves the AUC by at most about 1 / m.
 */
#include "evaluate/ranking.h"

enum { NEGATIVE, POSITIVE };

radial_status ranking_new(radial_context *ctx, size_t offers, size_t most, struct ranking *out) {
    *out = (struct ranking){.stride = max_size((offers + most - 1) / most, 1)};
    out->offered = pool_raw(ctx, &ctx->scratch, min_size(offers, most), sizeof *out->offered);
    return ctx->status;
}

static double comparable(double probability) {
    return isnan(probability) ? 0 : probability;
}

void ranking_offer(struct ranking *ranking, double probability) {
    if (ranking->stride == 1 || ranking->offers++ % ranking->stride == 0)
        ranking->offered[ranking->count++] = (struct keyed){-comparable(probability)};
}

radial_status ranking_sort(radial_context *ctx, struct ranking *ranking) {
    TRY(sort_keyed(ctx, ranking->offered, ranking->count));
    double *thresholds = pool_raw(ctx, &ctx->scratch, ranking->count + 1, sizeof *thresholds);
    TRY(ctx->status);
    size_t distinct = 0;
    for (size_t i = 0; i < ranking->count; i++)
        if (i == 0 || ranking->offered[i].key != ranking->offered[i - 1].key)
            thresholds[distinct++] = -ranking->offered[i].key;
    thresholds[distinct] = -INFINITY;
    ranking->count = distinct;
    ranking->thresholds = thresholds;
    ranking->bins = (double(*)[2])SCRATCH(ctx, double, 2 * (2 * distinct + 1));
    return ctx->status;
}

/* The rows' binary searches go in step and without branches, so their cache misses overlap. Most
 * rows of other classes lie below every threshold, and need no search. */
void ranking_count(struct ranking *ranking, const struct known *tile, const double *probabilities,
                   size_t classes, size_t positive) {
    const double *thresholds = ranking->thresholds;
    double lowest = ranking->count > 0 ? thresholds[ranking->count - 1] : INFINITY;
    double own[TILE_ROWS] = {0};
    size_t rows[TILE_ROWS] = {0};
    size_t above[TILE_ROWS] = {0};
    size_t count = 0;
    double weight_below = 0;
    for (size_t t = 0; t < tile->count; t++) {
        own[count] = comparable(probabilities[t * classes + positive]);
        rows[count] = t;
        size_t is_searched = (own[count] >= lowest) | (tile->values[t] == (double)positive);
        weight_below += tile->weights[t] * (double)(int)(1 - is_searched);
        count += is_searched;
    }
    ranking->bins[2 * ranking->count][NEGATIVE] += weight_below;
    for (size_t span = ranking->count + 1; span > 1; span -= span / 2)
        for (size_t i = 0; i < count; i++)
            above[i] += span / 2 * (thresholds[above[i] + span / 2 - 1] > own[i]);
    for (size_t i = 0; i < count; i++) {
        size_t bin = 2 * above[i] + (thresholds[above[i]] == own[i]);
        ranking->bins[bin][tile->values[rows[i]] == (double)positive] += tile->weights[rows[i]];
    }
}

/* Long sums keep 12 digits over any number of rows. */
struct areas ranking_areas(const struct ranking *ranking) {
    long double hits = 0;
    long double false_alarms = 0;
    long double auc = 0;
    long double precision = 0;
    for (size_t i = 0; i <= 2 * ranking->count; i++) {
        const double *bin = ranking->bins[i];
        auc += bin[NEGATIVE] * (hits + bin[POSITIVE] / 2);
        hits += bin[POSITIVE];
        false_alarms += bin[NEGATIVE];
        if (bin[POSITIVE] > 0)
            precision += bin[POSITIVE] * hits / (hits + false_alarms);
    }
    if (hits == 0 || false_alarms == 0)
        return (struct areas){NAN, NAN};
    return (struct areas){(double)(auc / hits / false_alarms), (double)(precision / hits)};
}

radial_dataset *ranking_table(radial_context *ctx, const struct ranking *ranking) {
    enum { THRESHOLD, PRECISION, RECALL, FALSE_POSITIVE_RATE, SELECTED, COLUMNS };
    static const char *const names[] = {"threshold", "precision", "recall", "false_positive_rate",
                                        "selected"};
    double totals[2] = {0};
    for (size_t i = 0; i <= 2 * ranking->count; i++) {
        totals[NEGATIVE] += ranking->bins[i][NEGATIVE];
        totals[POSITIVE] += ranking->bins[i][POSITIVE];
    }
    double *cells[COLUMNS];
    radial_dataset *table = dataset_of_numbers(ctx, ranking->count, names, COLUMNS, cells);
    double hits = 0;
    double false_alarms = 0;
    for (size_t i = 0; table && i < 2 * ranking->count; i++) {
        hits += ranking->bins[i][POSITIVE];
        false_alarms += ranking->bins[i][NEGATIVE];
        if (i % 2 == 0)
            continue;
        cells[THRESHOLD][i / 2] = ranking->thresholds[i / 2];
        cells[PRECISION][i / 2] = hits / (hits + false_alarms);
        cells[RECALL][i / 2] = hits / totals[POSITIVE];
        cells[FALSE_POSITIVE_RATE][i / 2] = false_alarms / totals[NEGATIVE];
        cells[SELECTED][i / 2] = (hits + false_alarms) / (totals[POSITIVE] + totals[NEGATIVE]);
    }
    return table;
}
