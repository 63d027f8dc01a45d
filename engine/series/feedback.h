/* Running a network many steps ahead: each forecast is fed back as the past of the later ones. */
#ifndef SERIES_FEEDBACK_H
#define SERIES_FEEDBACK_H

#include "data/dataset.h"
#include "radial/rbf.h"
#include "series/limits.h"

struct feedback {
    radial_context *ctx;
    const radial_rbf *net;
    struct source *sources; /* for each of the network's numeric inputs */
    size_t width, known;    /* of the sources; the rows of the series */
    size_t reach, own_reach;
    size_t nearest_outside;   /* how far back the latest outside input is; SIZE_MAX without any */
    const struct column *own; /* NULL if the network does not look at the target's past */
    double least, most;       /* of the values that it was trained on, as far as that is known */
};

/* Finds the network's inputs in the series, and in `future` as far as the steps need them. */
radial_status feedback_bind(radial_context *ctx, const radial_rbf *net,
                            const radial_dataset *series, const radial_dataset *future,
                            size_t steps, struct feedback *out);

/* The error for a future of too few rows, for an input that lies `back` steps before the target. */
radial_status fail_short_future(radial_context *ctx, const char *input, size_t steps, size_t back,
                                size_t rows, bool by_times);

radial_status fail_short_series(const struct feedback *f, size_t rows);

/* Continues n values, of which the first is that row of the series, by `steps` more in the same
 * array, all within the limits. Recent missing values are forecast too. n must be at least the
 * reach, and `x` have room for the width. */
void feedback_run(const struct feedback *f, size_t first_row, struct limits limits, size_t n,
                  size_t steps, double *values, double *x);

#endif
