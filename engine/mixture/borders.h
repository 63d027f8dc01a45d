/* Which rows each component owns, which components meet, and how far they overlap. */
#ifndef MIXTURE_BORDERS_H
#define MIXTURE_BORDERS_H

#include "mixture/expect.h"
#include "mixture/subsample.h"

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
/* Charges each border the entropy that its two sides would have if only their places told them
 * apart, unless a valley lies between. A halo around another component is charged infinity. */
radial_status charge_overlaps(radial_context *ctx, const struct subsample *sample,
                              const struct components *model, struct territory *territory);

#endif
