/* Each point's nearest others, through a k-d tree. For few inputs. */
#ifndef DATA_NEIGHBOURS_H
#define DATA_NEIGHBOURS_H

#include "core/context.h"

struct neighbour {
    uint32_t index;
    float squared_distance;
};

struct kd_tree {
    size_t count, d;
    const double *points; /* count x d, borrowed */
    uint32_t *order;      /* each node's points are a run of these, with its median in the middle */
    uint16_t *axes;       /* of the node whose median stands at that place */
};

/* In scratch memory: an order of the points in which runs of about `run` lie close together. */
radial_status spatial_order(radial_context *ctx, size_t count, size_t d, const double *points,
                            size_t run, uint32_t **out);

/* In scratch memory. */
radial_status kd_tree_new(radial_context *ctx, size_t count, size_t d, const double *points,
                          struct kd_tree *out);
/* The `wanted` nearest to one of the points, nearest first. There must be as many others. */
void kd_tree_nearest(const struct kd_tree *tree, size_t point, size_t wanted,
                     struct neighbour *out);

#endif
