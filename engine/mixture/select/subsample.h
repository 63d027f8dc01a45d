/* The rows that the search works on, held in memory. */
#ifndef MIXTURE_SELECT_SUBSAMPLE_H
#define MIXTURE_SELECT_SUBSAMPLE_H

#include "mixture/em/regroup.h"
#include "mixture/select/condition.h"

struct subsample {
    struct view view;
    /* For proposing moves, never for scoring them, a missing cell is taken from a similar row. */
    struct view filled;
    double *cells; /* of `filled`, row by row */
    double *weights;
    const double *floors;
    struct conditioning *conditioning; /* NULL: the rows are as they were given */
    bool unsorted; /* set this where too few components are expected for sorting to pay */
    bool local;    /* successive rows lie close together */
};

/* In scratch memory: `rows` rows, or more if that few do not hold `distinct` different ones. */
radial_status subsample_draw(radial_context *ctx, const struct view *view, size_t rows,
                             size_t distinct, uint64_t seed, struct subsample *out);

/* For each input, the variance of the least noise that hides the steps between its values: noise
 * of half a step merges two equal neighbours into one mode. */
radial_status rounding_floors(radial_context *ctx, const struct view *view,
                              const struct profile *profiles, double *floors);

/* Sets component j of `out` to the moments of some rows, with the floors. */
radial_status subsample_moments(radial_context *ctx, const struct subsample *sample,
                                const size_t *rows, size_t count, struct moments *out, size_t j);

#endif
