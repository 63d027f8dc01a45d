/* Which rows each component owns, and which components meet. */
#ifndef MIXTURE_SELECT_PARTITION_H
#define MIXTURE_SELECT_PARTITION_H

#include "mixture/em/expect.h"
#include "mixture/select/subsample.h"

struct adjacency {
    size_t sides[2];
    double entropy; /* of the rows that the two dispute */
    double penalty; /* against the score */
};

struct partition {
    struct assignment *assignments;
    /* Component j owns rows[firsts[j]] to before rows[firsts[j + 1]]. The background counts as
     * component k. */
    size_t *rows, *firsts;
    struct adjacency *adjacencies;
    size_t adjacency_count;
};

/* From the assignments of k components, finds the rest but for the penalties. */
radial_status partition_map(radial_context *ctx, struct pool *pool, const struct subsample *sample,
                            size_t k, struct partition *partition);

#endif
