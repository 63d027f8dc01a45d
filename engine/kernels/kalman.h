/*
 * A bank of Kalman filters, one to a lane, for the model
 *
 *     x = level + e,
 *     level' = persistence level + drift + slope + u,
 *     slope' = damping slope + v.
 *
 * Variances are in units of one unknown scale, which the squared errors estimate.
 */
#ifndef KERNELS_KALMAN_H
#define KERNELS_KALMAN_H

#include "core/isa.h"

#include <stddef.h>

enum { KALMAN_FILTERS = 112 }; /* whole pairs of the widest vector */

/* Each error counts this much less in `recent_squares` than the next: a memory of some 30 steps. */
#define KALMAN_FORGETTING 0.97

struct kalman_bank {
    double persistence[KALMAN_FILTERS], damping[KALMAN_FILTERS], drift[KALMAN_FILTERS];
    double noise[KALMAN_FILTERS], level_shock[KALMAN_FILTERS], slope_shock[KALMAN_FILTERS];
    /* The state and its covariance. */
    double level[KALMAN_FILTERS], slope[KALMAN_FILTERS];
    double level_variance[KALMAN_FILTERS], covariance[KALMAN_FILTERS];
    double slope_variance[KALMAN_FILTERS];
    /* Over the one-step errors e, of variance F: the sums of e^2 / F, and of ln F. */
    double squares[KALMAN_FILTERS], recent_squares[KALMAN_FILTERS], log_variances[KALMAN_FILTERS];
};

struct kalman_kernels {
    /* Moves the states on through x, where NaN is a missing value, and sets the sums. */
    void (*filter)(struct kalman_bank *bank, size_t n, const double *x);
    /* The mean and variance of the mixture of the filters' forecasts, at each step. */
    void (*project)(struct kalman_bank *bank, const double *weights, const double *scales,
                    size_t steps, double *mean, double *variance);
};
DECLARE_KERNELS(kalman)

#endif
