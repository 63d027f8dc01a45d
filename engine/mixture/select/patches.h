/* A start for shapes that no straight cut reveals, such as spirals: patches of the graph that joins
 * each row to its nearest neighbours. */
#ifndef MIXTURE_SELECT_PATCHES_H
#define MIXTURE_SELECT_PATCHES_H

#include "data/neighbours.h"
#include "mixture/select/cut.h"

/* What the rows' nearest neighbours say, with no shape assumed. */
struct neighbourhoods {
    double log_density; /* its mean over the rows, by Kozachenko and Leonenko's estimate */
    double alignment; /* the mean squared cosine between the two nearest: 1 on a curve, else 1/d */
};

struct neighbourhoods survey_neighbourhoods(const struct subsample *sample,
                                            const struct kd_tree *tree);

/* In scratch memory: single linkage, with no patch of more than `most` rows. The rows of very small
 * patches are left out. */
radial_status find_patches(radial_context *ctx, const struct kd_tree *tree, size_t most,
                           struct pieces *out);

#endif
