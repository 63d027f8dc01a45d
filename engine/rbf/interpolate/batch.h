/* A few patches, one to a lane of the vectors, made ready for kernels/patch.h. */
#ifndef RBF_INTERPOLATE_BATCH_H
#define RBF_INTERPOLATE_BATCH_H

#include "rbf/interpolate/sites.h"
#include "rbf/interpolate/surface.h"

struct lane {
    uint32_t members[PATCH_SIZE]; /* the anchors first; a spare slot repeats the first */
    size_t count, anchors;
    size_t held;   /* the last slots, which hold sites that are to be left out in turn */
    double radius; /* the root mean square distance of the sites from their mean */
    double weight; /* the harmonic mean of theirs */
    /* terms x anchors: the tail's bias and slopes, from its values at the anchors */
    double coefficients[PATCH_TERMS][PATCH_TERMS];
};

struct patch_batch {
    const struct patch_kernels *kernels;
    const struct sites *sites;
    struct patch_system system;
    double *targets; /* outputs x size x lanes: y - G y_A */
    bool *varies;    /* outputs x lanes: the tail leaves more than rounding */
    struct lane lanes[MAX_LANES];
};

/* In scratch memory. The sites' `y` is not read if they have no outputs. */
radial_status patch_batch_new(radial_context *ctx, const struct sites *sites, size_t size,
                              size_t terms, struct patch_batch *out);
/* Those of the members that are among the `own_count` sites from `own_first` on are held. */
void patch_batch_load(struct patch_batch *batch, size_t lane, const uint32_t *members, size_t count,
                      size_t own_first, size_t own_count);

#endif
