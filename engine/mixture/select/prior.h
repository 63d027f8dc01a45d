/*
 * What the clusters have in common, and the evidence for them. Each covariance is drawn from an
 * inverse Wishart law around a shared matrix T times the cluster's own volume. The data choose
 * T, whether matrices are diagonal, whether volumes differ, and the law's strength, whose two ends
 * are free and tied covariances. See doc/choosing-k.md.
 */
#ifndef MIXTURE_SELECT_PRIOR_H
#define MIXTURE_SELECT_PRIOR_H

#include "data/profile.h"
#include "mixture/em/shape.h"

/* The strengths are logs of a number of rows. */
struct prior_choices {
    bool diagonal, own_volumes;
    double strengths[2];    /* towards T, for full and for diagonal matrices */
    double shared_strength; /* of T towards its own diagonal */
};

struct prior {
    const struct shape *shape;
    const struct profile *profiles; /* the spread of each input, within which the means lie */
    struct prior_choices choices;
    /* A shrunk matrix is wider than its own rows need, as new rows do. Volumes and tails would win
     * that slack back as if they had explained something, so candidates are compared without it. */
    bool tight;
    size_t d;
    double rows;
    double *shared, *precision; /* T and its inverse: d x d, or d if diagonal */
    double log_determinant;
    double slack;                          /* of T: the mean q of its own rows, for each input */
    double shared_cost, shared_parameters; /* of T */
    double *work;
};

struct prior_choices prior_first_choices(const struct shape *shape);
/* Gives a prior whose shape and `d` are set its arrays. */
radial_status prior_allocate(radial_context *ctx, struct pool *pool, struct prior *prior);

/* Estimates T, and with `choose` revises the choices. */
radial_status prior_fit(radial_context *ctx, struct prior *prior, const struct moments *m,
                        bool choose);
/* The log probability of component j's rows and of their being together, its parameters unknown. */
double prior_evidence(const struct prior *prior, const struct moments *m, size_t j);
/* Sets the covariances of `out`. By `costs`, each component's likelihood exceeds its evidence. */
radial_status prior_estimate(radial_context *ctx, const struct prior *prior,
                             const struct moments *m, struct components *out, double *costs);

#endif
