/* Which columns of a table are the series, its time, its keys and its outside inputs. */
#ifndef SERIES_LAYOUT_H
#define SERIES_LAYOUT_H

#include "core/fit.h"
#include "radial/series.h"
#include "series/groups.h"

struct series_layout {
    const radial_dataset *data;
    const struct column *target;
    const struct column **inputs;
    size_t input_count;
    struct clock clock;
    struct keys keys;
    struct groups groups;
};

/* With `in_order`, the rows are the steps of one series, whatever other columns there are. */
radial_status series_layout_find(struct fit *fit, const radial_dataset *data,
                                 const radial_forecast_options *options, bool in_order,
                                 struct series_layout *out);

/* Such as "line 7", or "row 6" where it was not read from a file. In scratch memory. */
const char *layout_place(radial_context *ctx, const struct series_layout *layout, size_t row);

#endif
