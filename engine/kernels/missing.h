/*
 * Gaussians on a row with missing cells. All components share the row's pattern, so they take the
 * vector lanes. With precision P and z = x - mean, the missing cells M have conditional covariance
 * C = P_MM^-1 and mean z_M = -C P_MO z_O, and the marginal density of the rest is the density at
 * the completed row times |2 pi C|^(1/2).
 */
#ifndef KERNELS_MISSING_H
#define KERNELS_MISSING_H

#include "core/isa.h"
#include "kernels/tile.h"

/* In each array the component is the last index, and runs to `k`, a multiple of MAX_LANES. */
struct missing_model {
    size_t k, d;
    bool diagonal;
    const double *means;      /* d x k */
    const double *precisions; /* d x d x k, or d x k if diagonal */
};

/* Each takes one row of a tile, and the arrays q and r from that same row on. */
struct missing_kernels {
    /* For j < count, sets q_j so that the marginal log density is the full peak less q_j / 2. */
    void (*distances)(const struct missing_model *model, size_t count, const double *x, double *q,
                      double *work);
    /* Sets q_j to the part of that which is no distance: -ln |2 pi C|. */
    void (*volumes)(const struct missing_model *model, size_t count, const double *x, double *q,
                    double *work);
    /* Adds r to counts (k), r z to first (d x k), and to second r (z z' + C): its diagonal (d x k),
     * or if `full` its lower triangle (d x d x k). `second` may be NULL. */
    void (*moments)(const struct missing_model *model, size_t count, const double *x,
                    const double *r, bool full, double *counts, double *first, double *second,
                    double *work);
    /* Sets columns[a][place] to the conditional mean of each missing cell a. */
    void (*impute)(const struct missing_model *model, size_t count, const double *x,
                   const double *r, double *const *columns, size_t place, double *work);
};
DECLARE_KERNELS(missing)

static inline size_t missing_work_count(const struct missing_model *model) {
    return (model->diagonal ? 3 : 2 * model->d + 3) * model->d * MAX_LANES;
}

#endif
