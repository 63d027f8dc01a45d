/* Each component's weight, mean and scatter, given its responsibility for every row. */
#ifndef MIXTURE_EM_MOMENTS_H
#define MIXTURE_EM_MOMENTS_H

#include "mixture/density.h"

struct moments {
    size_t k, d;
    bool diagonal;
    double log_likelihood, entropy; /* weighted sums over the rows; harmony is their difference */
    double *counts;                 /* k: the sums of the responsibilities r */
    double *means;                  /* k x d; a component with no responsibility keeps its own */
    double *scatters; /* the sums of r (x - mean)(x - mean)': k x d x d, or k x d if diagonal */
    bool rounded;     /* the pass was in single precision, at least in part */
};

/* In scratch memory. It also serves for fewer components. */
radial_status moments_new(radial_context *ctx, size_t k, size_t d, bool diagonal,
                          struct moments *out);

/*
 * For sweeps that gather moments. A missing cell adds its conditional mean and variance.
 */
size_t moment_sum_count(const struct density *density, bool diagonal);
size_t moment_work_count(const struct density *density, bool diagonal);
size_t moment_cost(const struct density *density, bool diagonal);
/* `r` has a column of responsibilities for each component. It is overwritten. */
void moments_add(const struct density *density, bool diagonal, enum isa isa,
                 const struct tile *tile, double *r, double *sums, double *work);
/* The same for a tile without missing cells, where `r` has a column for each listed component. */
void moments_add_listed(const struct density *density, bool diagonal, enum isa isa,
                        const struct tile *tile, size_t count, const uint32_t *list,
                        const double *r, double *sums, double *work);
void moments_finish(const struct density *density, double *sums, struct moments *out);

#endif
