/* Lags and forecasts. */
#ifndef RADIAL_SERIES_H
#define RADIAL_SERIES_H

#include "options.h"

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
/* Continues the rows as they stand. `future` holds the outside inputs for the rows ahead; NULL if
 * there are none. */
radial_status radial_rbf_forecast(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *series, size_t steps,
                                  const radial_dataset *future, radial_dataset **out);

typedef struct radial_forecast radial_forecast;

/* Only `steps` is needed. A NULL name is worked out from the data. */
typedef struct radial_forecast_options {
    size_t steps;
    const char *target, *time;
    const char *const *by; /* the columns that tell several series apart */
    double season;         /* its length in steps; 1: there is none */
    double level; /* the share of values that the intervals should hold; NaN: no intervals */
    const char *const *inputs;    /* outside columns that bear on the series */
    const radial_dataset *future; /* their values in the steps ahead */
    const size_t *lags;           /* that the network looks at; NULL: chosen */
    size_t lag_count;
    const radial_rbf *model; /* from an earlier forecast, in place of training a network */
    uint64_t seed;
    double time_limit; /* seconds, after which no network is trained further */
} radial_forecast_options;

/* All but `future` and `lags`. */
extern const radial_option radial_forecast_option_table[];

radial_forecast_options radial_forecast_defaults(void);
radial_status radial_forecast_make(radial_context *ctx, const radial_dataset *data,
                                   const radial_forecast_options *options, radial_forecast **out);
void radial_forecast_release(radial_forecast *forecast);

/* `steps` rows for each series: its keys, the time, the target, and with a level "lower" and
 * "upper". */
const radial_dataset *radial_forecast_rows(const radial_forecast *forecast);
/* The past in the same form, without bounds: a row for each step that has a value. */
const radial_dataset *radial_forecast_history(const radial_forecast *forecast);
const radial_value *radial_forecast_report(const radial_forecast *forecast);
/* To save, and to give as the option `model`. */
const radial_rbf *radial_forecast_model(const radial_forecast *forecast);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
