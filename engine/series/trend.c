/*
 * An average over 112 models of level and slope (kernels/kalman.h), in place of a search for one.
 * With the scale of the errors integrated out, a model of m errors e of variance F has the evidence
 *
 *     ln p = -(m ln sum(e^2 / F) + sum(ln F)) / 2.
 *
 * Within a family, models weigh as p. Families weigh as a small power of their mean p: across the
 * forecasting competitions, near-equal mixtures of methods have beaten choosing the best fit.
 */
#include "series/trend.h"

#include "kernels/kalman.h"

enum family { THETA, DRIFT, DAMPED, BENDING, REVERTING, FAMILIES };

/* Each variant is tried with each of these: the share of an error by which the level moves. */
static const double smoothings[] = {0.01, 0.08, 0.18, 0.32, 0.5, 0.68, 0.85, 1};
enum { SMOOTHINGS = COUNT_OF(smoothings) };

static const struct variant {
    enum family family;
    double persistence, damping;
    double slope_shock, first_slope; /* standard deviations, in one-step errors */
    double line_share;               /* of the least-squares slope, as a fixed drift */
} variants[KALMAN_FILTERS / SMOOTHINGS] = {
    /* The Theta method is smoothing with half of that slope. */
    {THETA, 1, 1, 0, 0, 0.5},
    {THETA, 1, 1, 0, 0, 0},
    /* A steady slope, drawn more or less towards 0. */
    {DRIFT, 1, 1, 0, 0.1, 0},
    {DRIFT, 1, 1, 0, 1, 0},
    {DRIFT, 1, 1, 0, 30, 0},
    /* A changing slope, which fades into part of the long-run one. */
    {DAMPED, 1, 0.98, 0.02, 0.3, 0.6},
    {DAMPED, 1, 0.95, 0.1, 1, 0.6},
    {DAMPED, 1, 0.9, 0.3, 1, 0.6},
    {DAMPED, 1, 0.8, 1, 2, 0.6},
    {DAMPED, 1, 0.95, 3, 10, 0.6},
    /* A smooth curve under noise, whose level hardly moves but by its slope. */
    {BENDING, 1, 1, 0.03, 1, 0},
    {BENDING, 1, 0.99, 0.15, 1, 0},
    /* An autoregression, whose "slope" sets its mean. */
    {REVERTING, 0.5, 1, 0.02, 1, 0},
    {REVERTING, 0.85, 1, 0.02, 0.5, 0},
};

static const double family_priors[FAMILIES] = {1, 2, 1, 1, 1};

#define BENDING_SMOOTHING 0.1 /* that family's share of each smoothing */
#define STEADY_SMOOTHING 0.4  /* below it, noise dwarfs the level's own moves */

/* The power is FAMILY_POWER + SURE_ERRORS / m, so that a few values on a line are believed. Both
 * were chosen on yearly series of 4 to 40 values. */
#define FAMILY_POWER 0.25
#define SURE_ERRORS 6.0
/* A changing slope does well one step ahead far more often than further out, so its lead counts as
 * if it had been seen in no more errors than this. */
#define DAMPED_ERRORS 20.0

#define LEAST_SQUARES 1e-24 /* rounding, in values of the order of 1 */

static double smoothing_of(size_t filter) {
    double smoothing = smoothings[filter % SMOOTHINGS];
    return variants[filter / SMOOTHINGS].family == BENDING ? BENDING_SMOOTHING * smoothing
                                                           : smoothing;
}

/* A slope that does not fade, under noise that dwarfs the level's own moves. */
static bool is_steady(size_t filter) {
    enum family family = variants[filter / SMOOTHINGS].family;
    return (family == DRIFT || family == BENDING) && smoothing_of(filter) < STEADY_SMOOTHING;
}

/* With noise 1 - a and shocks a^2, a level alone settles to smoothing by a, with errors of 1. */
static void start_filters(struct kalman_bank *bank, double first, double slope) {
    for (size_t i = 0; i < KALMAN_FILTERS; i++) {
        const struct variant *v = &variants[i / SMOOTHINGS];
        bank->persistence[i] = v->persistence;
        bank->damping[i] = v->damping;
        bank->drift[i] = v->line_share * slope;
        bank->noise[i] = bank->level_variance[i] = 1 - smoothing_of(i);
        bank->level_shock[i] = square(smoothing_of(i));
        bank->slope_shock[i] = square(v->slope_shock);
        bank->level[i] = first;
        bank->slope[i] = bank->covariance[i] = 0;
        bank->slope_variance[i] = square(v->first_slope);
    }
}

/* Returns ln of the summed evidence of the families. */
static double weigh_filters(const struct kalman_bank *bank, double errors, double *weights) {
    double families[FAMILIES], evidence[FAMILIES], rival = -INFINITY;
    double power = FAMILY_POWER + SURE_ERRORS / fmax(errors, 1);
    for (size_t i = 0; i < KALMAN_FILTERS; i++)
        weights[i] = -(errors * log(bank->squares[i] + LEAST_SQUARES) + bank->log_variances[i]) / 2;
    for (size_t first = 0, end = 0; first < KALMAN_FILTERS; first = end) {
        enum family family = variants[first / SMOOTHINGS].family;
        while (end < KALMAN_FILTERS && variants[end / SMOOTHINGS].family == family)
            end += SMOOTHINGS;
        evidence[family] =
            normalise_logs(end - first, weights + first) - log((double)(end - first));
        families[family] = power * evidence[family] + log(family_priors[family]);
        rival = family == DAMPED ? rival : fmax(rival, families[family]);
    }
    if (families[DAMPED] > rival && errors > DAMPED_ERRORS)
        families[DAMPED] = rival + (families[DAMPED] - rival) * DAMPED_ERRORS / errors;
    normalise_logs(FAMILIES, families);
    for (size_t i = 0; i < KALMAN_FILTERS; i++)
        weights[i] *= families[variants[i / SMOOTHINGS].family];
    return normalise_logs(FAMILIES, evidence);
}

void trend_forecast(enum isa isa, size_t n, const double *x, size_t steps, struct trend *out) {
    struct kalman_bank bank;
    double weights[KALMAN_FILTERS], scales[KALMAN_FILTERS];
    double errors = 0, recent = 0;
    for (size_t t = 1; t < n; t++)
        if (!isnan(x[t])) {
            errors++;
            recent = KALMAN_FORGETTING * recent + 1;
        }
    start_filters(&bank, x[0], line_slope(n, x));
    kalman_kernels(isa)->filter(&bank, n - 1, x + 1);
    out->log_evidence = weigh_filters(&bank, errors, weights);
    out->level = out->steady_share = 0;
    for (size_t i = 0; i < KALMAN_FILTERS; i++) {
        scales[i] =
            (bank.squares[i] / fmax(errors, 1) + bank.recent_squares[i] / fmax(recent, 1)) / 2;
        out->level += weights[i] * bank.level[i];
        out->steady_share += is_steady(i) ? weights[i] : 0;
    }
    kalman_kernels(isa)->project(&bank, weights, scales, steps, out->mean, out->variance);
}
