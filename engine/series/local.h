/* One series' forecast from its own past, without units. It needs no context, so many run at once.
 */
#ifndef SERIES_LOCAL_H
#define SERIES_LOCAL_H

#include "series/backtest.h"
#include "series/baseline.h"
#include "series/effects.h"
#include "series/limits.h"
#include "series/special_days.h"

struct series {
    const double *values; /* the first and the last are present */
    size_t n, steps;
    const struct regressors *inputs; /* may be NULL */
    size_t first;                    /* the row of values[0] in the inputs, and in its panel */
    struct seasons seasons;          /* those suggested, and then those in use */
    bool any_season;                 /* seasons of other lengths are sought */
    const struct day_classes *days;  /* from values[0] on; NULL where none are special */
    size_t week;                     /* in steps, for those */
    bool may_close;                  /* steps that are always 0 are sought */
    /* The results. With special days, `values` and all forecasts are those of ordinary ones. */
    const double *observed;
    struct limits limits;
    struct special_days special;
    struct baseline ahead;
    struct backtest test;
    double linear_sd; /* of the autoregression one step ahead; NaN without one */
    double autoregression_share, network_share;
    double *repaired; /* the values without their breaks */
};

/* Given the rest, plans the backtest and makes room for the results. */
radial_status series_plan(radial_context *ctx, struct series *s);
/* In doubles. */
size_t series_workspace(const struct series *s);

void series_forecast(struct workspace work, struct series *s);
/* After any network has had its share: puts the special days and closed steps back. */
void series_finish(struct series *s);

/* What repairs added to the last value before an origin. */
double series_repair_at(const struct series *s, size_t origin);

#endif
