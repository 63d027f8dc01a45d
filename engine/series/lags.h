/* Choosing the lags of a series. */
#ifndef SERIES_LAGS_H
#define SERIES_LAGS_H

#include "data/column.h"

struct lag_list {
    const struct column *column;
    const size_t *lags; /* NULL: to be chosen */
    size_t count;
};

/* Fills in the lists that lack lags, in scratch memory and ascending. The rest are taken into
 * account as they are, and must leave some rows. */
radial_status choose_lags(radial_context *ctx, const struct column *target, size_t rows,
                          size_t horizon, struct lag_list *lists, size_t count);

#endif
