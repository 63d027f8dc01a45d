/* How well the probability of one class puts its rows ahead of the rest. */
#ifndef EVALUATE_RANKING_H
#define EVALUATE_RANKING_H

#include "core/sort.h"

/* Rows that have a class and a weight. */
struct scored_rows {
    size_t count, classes;
    double *probabilities; /* count x classes */
    double *weights;
    uint32_t *truths;
};

/* The rows by falling probability of a class. A key is minus that probability, and the weight of
 * another class's row is negative. */
struct ranking {
    struct keyed *items;
    size_t count;
    double positives, negatives; /* the weights */
};

struct areas {
    double auc, average_precision; /* NaN without both positives and negatives */
};

/* In scratch memory. */
radial_status ranking_new(radial_context *ctx, const struct scored_rows *rows, size_t positive,
                          struct ranking *out);
struct areas ranking_areas(const struct ranking *ranking);
/* The table of radial_rbf_thresholds. NULL on failure. */
radial_dataset *ranking_table(radial_context *ctx, const struct ranking *ranking);

#endif
