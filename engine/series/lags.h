/* Choosing the lags of a series. */
#ifndef SERIES_LAGS_H
#define SERIES_LAGS_H

#include "data/dataset.h"

enum { MOST_CHOSEN_LAGS = 24 }; /* of one column by itself */

struct lag_list {
    const struct column *column;
    const size_t *lags; /* NULL: to be chosen */
    size_t count;
    bool same_step; /* the column is also taken at the target's own time */
};

/* Fills in the lists that lack lags, in scratch memory and ascending. The rest are taken into
 * account as they are, and must leave some rows. */
radial_status choose_lags(radial_context *ctx, const struct column *target, size_t rows,
                          size_t horizon, struct lag_list *lists, size_t count);

radial_status check_lag_list(radial_context *ctx, const struct lag_list *list);
size_t longest_lag(const struct lag_list *lists, size_t count);

/* A row for each of the series' from the longest lag plus the horizon on. NULL on failure. */
radial_dataset *tabulate_lags(radial_context *ctx, const radial_dataset *series, size_t target,
                              size_t horizon, const struct lag_list *lists, size_t list_count);

#endif
