/* Which rows each component owns, and which components meet. */
#ifndef MIXTURE_SELECT_BORDERS_H
#define MIXTURE_SELECT_BORDERS_H

#include "mixture/em/expect.h"
#include "mixture/select/subsample.h"

struct border {
    size_t sides[2];
    double entropy; /* of the rows that the two dispute */
    double charge;  /* against the score */
};

struct territory {
    struct claim *claims;
    size_t *rows, *firsts; /* component j owns rows[firsts[j]] to before rows[firsts[j + 1]] */
    struct border *borders;
    size_t border_count;
};

/* From the claims of k components, finds the rest but for the charges. */
radial_status territory_map(radial_context *ctx, struct pool *pool, const struct subsample *sample,
                            size_t k, struct territory *territory);

#endif
