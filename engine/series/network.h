/* What a network that is fitted to series:lagged() learns about its own forecasts. */
#ifndef SERIES_NETWORK_H
#define SERIES_NETWORK_H

#include "radial/rbf.h"

/* From this many values on, a backtest can tell a modest gain from luck. */
enum { LONG_SERIES = 200 };

/* Gives a new network its share beside the baseline, if it is a default one on lags.
 * `table` is what it was fitted to. */
radial_status series_backtest_network(radial_context *ctx, const radial_dataset *table,
                                      const radial_rbf_options *options, radial_rbf *net);

#endif
