/*
 * With TP and FP the weights of the positives and negatives at or above each distinct probability,
 * and P and N their totals:
 *   AUC = sum (FP_i - FP_i-1) (TP_i + TP_i-1) / (2 P N), in which a tie counts a half;
 *   average precision = sum (TP_i - TP_i-1) / P * TP_i / (TP_i + FP_i).
 */
#include "evaluate/ranking.h"

#include "data/dataset.h"

#include <math.h>

/* A walk down the thresholds. Long sums keep 12 digits over any number of rows. */
struct walk {
    size_t next;
    long double true_positives, false_positives;
};

static inline struct walk step_down(const struct ranking *ranking, struct walk walk) {
    double key = ranking->items[walk.next].key;
    for (; walk.next < ranking->count && ranking->items[walk.next].key == key; walk.next++) {
        double weight = ranking->items[walk.next].weight;
        double if_positive = (weight + fabs(weight)) / 2; /* a branch would be mispredicted */
        walk.true_positives += if_positive;
        walk.false_positives += if_positive - weight;
    }
    return walk;
}

radial_status ranking_new(radial_context *ctx, const struct scored_rows *rows, size_t positive,
                          struct ranking *out) {
    struct keyed *items = pool_raw(ctx, &ctx->scratch, rows->count, sizeof *items);
    TRY(ctx->status);
    long double positives = 0;
    long double negatives = 0;
    for (size_t t = 0; t < rows->count; t++) {
        double probability = rows->probabilities[t * rows->classes + positive];
        double if_positive = rows->weights[t] * (rows->truths[t] == positive);
        items[t] = (struct keyed){isnan(probability) ? 0 : -probability,
                                  .weight = 2 * if_positive - rows->weights[t]};
        positives += if_positive;
        negatives += rows->weights[t] - if_positive;
    }
    *out = (struct ranking){items, rows->count, (double)positives, (double)negatives};
    return sort_keyed(ctx, items, rows->count);
}

struct areas ranking_areas(const struct ranking *ranking) {
    if (ranking->positives == 0 || ranking->negatives == 0)
        return (struct areas){NAN, NAN};
    long double auc = 0;
    long double precision = 0;
    for (struct walk above = {0}; above.next < ranking->count;) {
        struct walk at = step_down(ranking, above);
        auc += (at.false_positives - above.false_positives) *
               (at.true_positives + above.true_positives);
        precision += (at.true_positives - above.true_positives) * at.true_positives /
                     (at.true_positives + at.false_positives);
        above = at;
    }
    return (struct areas){(double)(auc / 2 / ranking->positives / ranking->negatives),
                          (double)(precision / ranking->positives)};
}

radial_dataset *ranking_table(radial_context *ctx, const struct ranking *ranking) {
    enum { THRESHOLD, PRECISION, RECALL, FALSE_POSITIVE_RATE, SELECTED, COLUMNS };
    static const char *const names[] = {"threshold", "precision", "recall", "false_positive_rate",
                                        "selected"};
    size_t rows = 0;
    for (size_t t = 0; t < ranking->count; t++)
        rows += t == 0 || ranking->items[t].key != ranking->items[t - 1].key;
    double *cells[COLUMNS];
    radial_dataset *table = dataset_of_numbers(ctx, rows, names, COLUMNS, cells);
    struct walk at = {0};
    for (size_t row = 0; table && row < rows; row++) {
        cells[THRESHOLD][row] = -ranking->items[at.next].key;
        at = step_down(ranking, at);
        double hits = (double)at.true_positives;
        double selected = (double)(at.true_positives + at.false_positives);
        cells[PRECISION][row] = hits / selected;
        cells[RECALL][row] = hits / ranking->positives;
        cells[FALSE_POSITIVE_RATE][row] = (double)at.false_positives / ranking->negatives;
        cells[SELECTED][row] = selected / (ranking->positives + ranking->negatives);
    }
    return table;
}
