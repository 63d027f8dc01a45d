/*
 * The intervals of networks that were saved in format 1. Output o has the half-width
 *
 *     sqrt((S_2o + b (y - mean)^2) / S_2o+1) (-ln(1 - level))^power,
 *
 * where S is a second network, b is the bias of S_2o+1, and `mean` that of y at its centres.
 */
#ifndef RBF_INTERVALS_SPREAD_H
#define RBF_INTERVALS_SPREAD_H

#include "radial/rbf.h"
#include "rbf/layer.h"

struct old_spread {
    struct network network; /* of no outputs if there is none */
    struct layer layer;
    double *powers, *means;
};

/* Checks and copies it into a finished network. */
radial_status rbf_set_spread(radial_context *ctx, radial_rbf *net,
                             const radial_rbf_parameters *parameters, const double *powers);
size_t spread_work_count(const struct old_spread *spread);
/* Fills a column of `halves` for each column of `middles`. */
void spread_halves(const struct old_spread *spread, enum isa isa, double level,
                   const struct tile *tile, const double *middles, double *halves, double *work);

#endif
