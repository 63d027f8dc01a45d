/*
 * Two neighbours of n1 and n2 rows, whose means lie D apart in the metric of their mean covariance,
 * would have the entropy
 *
 *     H = 2 ln 2 sqrt(n1 n2 / (1 + D^2 / 11)) exp(-D^2 / 8)
 *
 * if they had that covariance in common (Bhattacharyya's overlap, fitted to the entropy of equal
 * sides to 2%). Their penalty is H, falling to 0 as the dip between them passes sqrt(2 ln H)
 * standard errors: the search tries many borders, so the more is at stake, the rarer the dip must
 * be.
 */
#include "mixture/select/overlap.h"

#include "mixture/select/pair.h"

#include <string.h>

#define SLIGHT_PENALTY 0.5 /* is not worth a look at the rows */

/* Were H unbounded by the actual entropy, clusters that cross would dodge it in pieces. */
#define MOST_OVER_ACTUAL 3.0

/* A halo lies this near its core, with this many times its variance, and no dip of this depth. */
#define HALO_DISTANCE 3.0
#define HALO_WIDTH 2.0
#define HALO_DEPTH 1.0

/* The log of the ratio of the sides' determinants. Destroys the pair's factor. */
static double log_volume_ratio(struct pair *p) {
    const struct components *c = p->model;
    double ratio = 0;
    for (size_t side = 0; side < 2; side++) {
        memcpy(p->factor, covariance_of(c, p->sides[side]), covariance_size(c) * sizeof(double));
        ratio += (side == 0 ? 1 : -1) * factorise_like(c, p->factor);
    }
    return ratio;
}

/* One side is wider than the other in a typical direction, or else both in all and along the pair.
 */
static bool is_nested(struct pair *p) {
    const struct components *c = p->model;
    if (p->squared_distance >= HALO_DISTANCE * HALO_DISTANCE)
        return false;
    double in_all = log_volume_ratio(p);
    double along = log(pair_variance(p, in_all < 0) / pair_variance(p, in_all >= 0));
    return fabs(in_all) > log(HALO_WIDTH) * (along > log(HALO_WIDTH) ? 1 : (double)c->d);
}

static double penalty(struct pair *p, const struct subsample *sample, const struct partition *t,
                      double actual) {
    const double *weights = p->model->weights;

    double entropy =
        2 * M_LN2 * sample->view.weight * exp(-p->squared_distance / 8) *
        sqrt(weights[p->sides[0]] * weights[p->sides[1]] / (1 + p->squared_distance / 11));

    entropy = fmin(entropy, MOST_OVER_ACTUAL * actual);
    bool nested = is_nested(p);
    if (!nested && entropy < SLIGHT_PENALTY)
        return entropy;
    double depth = 0;
    if (p->squared_distance > 0) {
        struct dip dip = pair_histogram(p, sample, t);
        depth = dip_depth(&dip, sqrt(fmin(pair_variance(p, 0), pair_variance(p, 1))));
    }
    if (nested && depth < HALO_DEPTH)
        return INFINITY;

    double needed = sqrt(2 * log(fmax(entropy, 10)));
    return entropy * fmin(fmax(needed + 0.5 - depth, 0), 1);
}

radial_status penalise_overlaps(radial_context *ctx, const struct subsample *sample,
                                const struct components *model, struct partition *t) {
    struct pool mark = ctx->scratch;
    struct pair pair;
    TRY(pair_new(ctx, model, &pair));
    for (struct border *b = t->borders; b < t->borders + t->border_count; b++) {
        TRY(check_cancelled(ctx));
        b->penalty = pair_set(&pair, b->sides) ? penalty(&pair, sample, t, b->entropy) : 0;
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
