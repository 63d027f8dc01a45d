/* The parameters of a Gaussian mixture. */
#ifndef MIXTURE_COMPONENTS_H
#define MIXTURE_COMPONENTS_H

#include "data/view.h"

struct components {
    size_t k, d;
    double *weights, *means;
    double *covariances; /* one for each component, or one in all if shared */
    bool shared, diagonal;
    size_t free_parameters; /* what the criteria count; 0: all that are stored */
    /* For a method's result. Components with the same number, which is below k, form one cluster.
     * NULL: each is a cluster. */
    size_t *clusters;
    bool background; /* the last component takes stray rows, and is no cluster */
};

static inline size_t covariance_size(const struct components *c) {
    return c->diagonal ? c->d : c->d * c->d;
}

static inline size_t covariance_count(const struct components *c) {
    return c->shared ? 1 : c->k;
}

static inline double *covariance_of(const struct components *c, size_t j) {
    return c->covariances + (c->shared ? 0 : j) * covariance_size(c);
}

static inline double covariance_entry(const struct components *c, size_t j, size_t a, size_t b) {
    if (c->diagonal)
        return a == b ? covariance_of(c, j)[a] : 0;
    return covariance_of(c, j)[a * c->d + b];
}

/* Gives `c`, whose sizes and flags are set, cleared arrays. */
radial_status components_allocate(radial_context *ctx, struct pool *pool, struct components *c);
size_t components_free_parameters(const struct components *c);

/* Equal weights and one spherical covariance, in scratch memory, so that assigning a row finds
 * the nearest of `means`. `error` is the weighted sum of squared distances. */
radial_status components_of_centres(radial_context *ctx, const struct view *view, size_t k,
                                    const double *means, double error, struct components *out);

/* The marginal over `count` inputs, in the order given, in scratch memory. */
radial_status components_select(radial_context *ctx, const struct components *c,
                                const size_t *inputs, size_t count, struct components *out);
/* Replaces each covariance by L, where it is L L'; a diagonal one by its square roots. */
radial_status components_factorise(radial_context *ctx, struct components *c);
/* Turns `count` rows of standard normal draws into rows of component j, given the factors. */
void components_place(const struct components *factors, size_t j, size_t count, double *x);

#endif
