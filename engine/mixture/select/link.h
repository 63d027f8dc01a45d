/* Which components are pieces of one cluster. See doc/choosing-k.md. */
#ifndef MIXTURE_SELECT_LINK_H
#define MIXTURE_SELECT_LINK_H

#include "mixture/select/partition.h"

struct linkage {
    size_t *clusters; /* of each component: the number of one of its cluster's components */
    size_t count;     /* of clusters */
};

/* In scratch memory. Linking stops at `least` clusters. */
radial_status link_components(radial_context *ctx, const struct subsample *sample,
                              const struct components *model, const struct partition *partition,
                              size_t least, struct linkage *out);
/* Joins the lightest cluster to its nearest until at most `most` are left, and none has less than
 * `least_weight`. */
radial_status limit_clusters(radial_context *ctx, const struct components *model, size_t most,
                             double least_weight, struct linkage *linkage);

#endif
