/* Whether a network could forecast a series better than its own linear models do. */
#ifndef SERIES_SCREENING_H
#define SERIES_SCREENING_H

#include "series/local.h"

/* From this many values on, a backtest can tell a modest gain from luck. */
enum { LONG_SERIES = 200 };

struct screening {
    bool is_promising;
    bool is_nonlinear;
    bool is_sure;       /* so much so that the first step needs no backtest */
    double error_ratio; /* to expect of a network at that step, over a linear model's */
};

/* For a series that has its own forecast. */
radial_status screen_for_units(radial_context *ctx, const struct series *s, struct screening *out);

#endif
