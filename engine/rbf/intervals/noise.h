/*
 * What a network knows of its own errors. An output's interval is its prediction y, plus or minus
 *
 *     near^(1 - s) far^s,    s = 1 - exp(-(D / REACH)^2),
 *     near^2 = (q(z) exp(g(y) + the sum of g_a(x_a)))^2 + z^2 (the variances of unknown inputs),
 *     far^2  = z^2 (sd^2 + (y - mean)^2),
 *
 * where z is the level's normal quantile, q holds quantiles of the held-out errors, the g are
 * curves, and D is the distance of x from the balls that cover the training rows.
 */
#ifndef RBF_INTERVALS_NOISE_H
#define RBF_INTERVALS_NOISE_H

#include "data/metric.h"
#include "features/curve.h"
#include "features/schema.h"

enum { ERROR_QUANTILES = 16, MOST_BALLS = 32, MOST_CURVES = 4096 };
#define QUANTILE_STEP 0.25 /* in z */

struct output_noise {
    double mean, sd;                   /* of the target */
    double error;                      /* the root mean square, on held-out rows */
    double quantiles[ERROR_QUANTILES]; /* at z = QUANTILE_STEP, 2 QUANTILE_STEP, ... */
    double margins[2]; /* a prediction this near an end of the range has that end in its interval */
    struct curve *curves; /* for each of the first `curved` features less its centre, then for y */
    double *unseen, *missing; /* for each field, the standard deviation that such a cell adds */
};

struct noise {
    struct output_noise *outputs; /* NULL without intervals */
    size_t curved; /* all features, or none if there would be more than MOST_CURVES */
    size_t balls;
    double *scales;          /* of each feature, for distances */
    double *centres, *radii; /* in scaled features */
};

/* Cleared arrays for a network's sizes. */
radial_status noise_new(radial_context *ctx, struct pool *pool, size_t fields, size_t d,
                        size_t outputs, size_t balls, struct noise *out);
/* Gives the squared distances from the balls' centres, in scratch memory. */
radial_status ball_metric(radial_context *ctx, const struct noise *noise, size_t d,
                          struct metric *out);

#endif
