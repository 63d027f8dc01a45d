/* Fitting a surface of patches. */
#ifndef RBF_INTERPOLATE_PATCHES_H
#define RBF_INTERPOLATE_PATCHES_H

#include "rbf/interpolate/local.h"

/* What a patch reports. */
struct outcome {
    struct setting setting;
    bool is_solved, smooths;
    double leverage;
    /* Weighted sums over its cell: of 1, the squared leave-one-out errors and their variances. */
    double weight, squares, variances;
};

/* One patch on each cell of a tree. The surface is in the tree's and the sites' units, and lacks
 * its quantiles. */
struct patches {
    struct object *owner; /* of the surface's memory */
    struct surface *surface;
    struct outcome *outcomes;
    /* Leave-one-out errors over their kriging deviations, from patches evenly spread; 0 for none.
     */
    size_t ratio_count;
    double *ratios; /* ratio_count x outputs */
};

radial_status fit_patches(struct fit *fit, const struct site_tree *tree,
                          const struct local_rules *rules, struct patches *out);

#endif
