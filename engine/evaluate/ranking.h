/* How well the probability of one class puts its rows ahead of the rest. A first pass over the rows
 * offers thresholds, and a second counts the rows between them. */
#ifndef EVALUATE_RANKING_H
#define EVALUATE_RANKING_H

#include "core/sort.h"
#include "evaluate/truth.h"

struct ranking {
    size_t stride, offers, count; /* one offer in `stride` is kept */
    struct keyed *offered;
    double *thresholds; /* falling, and then minus infinity */
    /* The weights of negative and positive rows above the first threshold, at it, between it and
     * the second, and so on. */
    double (*bins)[2];
};

struct areas {
    double auc, average_precision; /* NaN without both positives and negatives */
};

/* Makes room, in scratch memory, for at most `most` of the thresholds that will be offered. */
radial_status ranking_new(radial_context *ctx, size_t offers, size_t most, struct ranking *out);
void ranking_offer(struct ranking *ranking, double probability);
/* Ends the first pass. */
radial_status ranking_sort(radial_context *ctx, struct ranking *ranking);
/* `probabilities` has `classes` for each row of the tile. */
void ranking_count(struct ranking *ranking, const struct known *tile, const double *probabilities,
                   size_t classes, size_t positive);

struct areas ranking_areas(const struct ranking *ranking);
/* The table of radial_rbf_thresholds. NULL on failure. */
radial_dataset *ranking_table(radial_context *ctx, const struct ranking *ranking);

#endif
