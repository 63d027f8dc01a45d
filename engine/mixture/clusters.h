/* A mixture's clusters, from its components. */
#ifndef MIXTURE_CLUSTERS_H
#define MIXTURE_CLUSTERS_H

#include "mixture/model.h"

/* Checks `cluster_of`, which may be NULL, and sets the members and clusters of a mixture whose
 * components and categories are complete. */
radial_status mixture_form_clusters(radial_context *ctx, radial_mixture *mix,
                                    const size_t *cluster_of);

/* Beyond 512 inputs, diagonal components give what they are pooled into only its variances. */
static inline bool pools_to_diagonal(const struct components *c) {
    return c->diagonal && (c->d > 512 || c->d == 0);
}

/* The mean and covariance of `count` components from `first` on, mixed in proportion to their
 * weights, as component `place` of `out`, which was clear. */
void components_pool(const struct components *c, size_t first, size_t count, struct components *out,
                     size_t place);

/* Lists a method's components in `order`, cluster by cluster, and numbers their clusters as a
 * mixture does. If `sorted`, the clusters ascend by their means. */
radial_status components_arrange(radial_context *ctx, const struct components *c, bool sorted,
                                 size_t *order, size_t *cluster_of);

#endif
