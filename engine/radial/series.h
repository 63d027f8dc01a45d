/* Lags and forecasts. */
#ifndef RADIAL_SERIES_H
#define RADIAL_SERIES_H

#include "context.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct radial_lags {
    const char *column;
    const size_t *lags; /* NULL: chosen from the data */
    size_t count;
} radial_lags;

typedef struct radial_lag_options {
    const char *target;        /* NULL: the dataset's target, or its only column of numbers */
    const radial_lags *inputs; /* NULL: the target's own past; a NULL column means the target */
    size_t input_count;
    size_t horizon; /* 0 means 1 */
} radial_lag_options;

radial_status radial_dataset_lagged(radial_context *ctx, const radial_dataset *series,
                                    const radial_lag_options *options, radial_dataset **out);
/* `future` holds the outside inputs for the rows ahead; NULL if there are none. */
radial_status radial_rbf_forecast(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *series, size_t steps,
                                  const radial_dataset *future, radial_dataset **out);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
