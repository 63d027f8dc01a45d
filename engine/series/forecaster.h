/* How a network's forecasts are to be used. It is the record `forecaster` of the network's report.
 */
#ifndef SERIES_FORECASTER_H
#define SERIES_FORECASTER_H

#include "radial/rbf.h"
#include "series/backtest.h"
#include "series/seasons.h"

struct forecaster {
    bool present;       /* without it, a network is simply fed back */
    struct blend blend; /* of the network into each series' own forecast */
    bool pooled;        /* it was trained on several series, each standardised */
    double least, most; /* of the values that it was trained on */
    size_t values;      /* their number; 0 for a network that only stands in for one */
    /* What the forecast was made with. */
    struct seasons seasons;
    bool any_season, same_step;
    const char *time;
    const char *const *by, *const *inputs;
};

/* All of the network, at every step. */
static inline void blend_whole(struct blend *blend, double error_ratio) {
    blend->horizon = 1, blend->shares[0] = 1, blend->error_ratios[0] = error_ratio;
}

/* For a network that nobody else holds yet. */
radial_status forecaster_attach(radial_context *ctx, const struct forecaster *f, radial_rbf *net);
/* Checks each field, for the loader of model files too. The lists are in scratch memory. */
radial_status forecaster_read(radial_context *ctx, const radial_rbf *net, struct forecaster *out);

#endif
