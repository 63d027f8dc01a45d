/* Whether clusters come back when other rows are drawn. */
#ifndef EVALUATE_STABILITY_H
#define EVALUATE_STABILITY_H

#include "evaluate/rows.h"

/* The cluster of each of some consecutive rows, counted from 0. */
radial_status assign_rows(radial_context *ctx, const radial_mixture *mix,
                          const radial_dataset *data, size_t first, size_t count, size_t *out);

/* One number from 0 to 1 for each cluster, or NaN where the rows are too few to tell. */
radial_status find_stability(radial_context *ctx, const radial_mixture *mix,
                             const radial_dataset *data, radial_describe_options options,
                             double *out);

#endif
