/* A mixture in the form that tiles are scored in: ln(weight density)_j = peak_j - q_j / 2. */
#ifndef MIXTURE_DENSITY_H
#define MIXTURE_DENSITY_H

#include "data/metric.h"
#include "kernels/missing.h"
#include "mixture/components.h"

struct density {
    size_t k, d;
    bool shared, diagonal;
    double *peaks;
    double *factors;          /* for each covariance, F with F'F its inverse, or F's diagonal */
    double *scales, *offsets; /* k x d: offsets are F mean, and scales serve the diagonal kernel */
    double *means;            /* k x width */
    size_t width;             /* d, in whole vectors */
    struct metric metric;     /* where the covariances are diagonal or shared */
    double remoteness;        /* the largest mean^2 / variance of an input */
    struct missing_model missing; /* k is 0 until density_allow_missing */
    /* Set by density_allow_single. The first is the most, over the components, by which rounding
     * is magnified: the mean over the inputs of (mean^2 + variance) / conditional variance. */
    double condition;
    float *narrow_factors, *narrow_offsets; /* NULL: distances are in double precision */
};

static inline const double *density_factor(const struct density *density, size_t j) {
    size_t d = density->d;
    return density->factors + (density->shared ? 0 : j) * (density->diagonal ? d : d * d);
}

/* For tiles that hold x - shift; `shift` may be NULL. Fails with RADIAL_NUMERIC unless every
 * covariance is positive definite. */
radial_status density_prepare(radial_context *ctx, struct pool *pool, const struct components *c,
                              const double *shift, struct density *out);
/* Adds, in scratch memory, what tiles with missing cells need. */
radial_status density_allow_missing(radial_context *ctx, struct density *density);
/* The same for single precision, which is then used wherever it is faster, and good to about
 * 1e-4 in q. */
radial_status density_allow_single(radial_context *ctx, const struct components *c,
                                   struct density *density);

size_t density_work_count(const struct density *density);
size_t density_cost(const struct density *density);
/* Fills k columns of q, marginalising over missing cells. */
void density_distances(const struct density *density, enum isa isa, const struct tile *tile,
                       double *q, double *work);

/* The same, but if a cell is missing, the rows' volumes (see kernels/missing.h) go to k columns of
 * their own and not into q. */
void density_distances_apart(const struct density *density, enum isa isa, const struct tile *tile,
                             double *q, double *volumes, double *work);

/* For measuring a tile without missing cells from one component at a time. */
struct density_rows {
    size_t padded;
    const double *x;
    bool narrow;
};
/* `work` holds d columns. */
struct density_rows density_rows(const struct density *density, enum isa isa,
                                 const struct tile *tile, double *work);
void density_measure(const struct density *density, enum isa isa, struct density_rows rows,
                     size_t j, double *q);

#endif
