/* Forecasts from earlier origins, and how much of a rival forecast they justify. */
#ifndef SERIES_BACKTEST_H
#define SERIES_BACKTEST_H

#include "series/values.h"

enum { MOST_ORIGINS = 12, LONGEST_HORIZON = 400 };

struct backtest {
    size_t origins, horizon; /* both 0 for a series that is too short */
    size_t first, spacing;   /* origin k knows first + k spacing values */
    /* These have origins x horizon values. A truth leaves out the spikes and later level shifts,
     * which no forecast could know of. */
    double *forecasts, *truths;
};

/* All but the arrays. */
struct backtest backtest_plan(size_t n, size_t steps);

static inline size_t backtest_origin(const struct backtest *test, size_t k) {
    return test->first + k * test->spacing;
}

/* With e = truth - forecast and d = rival - forecast: sums by step, over any number of series. */
struct contest {
    bool is_likely; /* other evidence speaks for the rival */
    size_t horizon, origins;
    double errors[LONGEST_HORIZON], products[LONGEST_HORIZON], distances[LONGEST_HORIZON];
    double votes[LONGEST_HORIZON]; /* the times that the rival was far nearer, less all others */
};

/* What to do at each step of the horizon; later steps go as the last one. */
struct blend {
    size_t horizon; /* 0: the rival gets nothing */
    double shares[LONGEST_HORIZON];
    double error_ratios[LONGEST_HORIZON]; /* of the blend's to the forecast's own */
};

void contest_add(struct contest *contest, const struct backtest *test, const double *rival);
void contest_settle(const struct contest *contest, struct blend *out);
/* Gives the rival all of the first step, on other evidence. */
void blend_grant_first(struct blend *blend, double error_ratio);

/* Mixes a rival into a forecast, and narrows its standard deviations unless they are NULL. */
void blend_into(const struct blend *blend, size_t steps, const double *rival, double *mean,
                double *sd);
double blend_mean_share(const struct blend *blend, size_t steps);

/* Sums by step are noisy, so step h (from 0) goes by the steps from about half to twice as far. */
double sum_near_step(const double *by_step, size_t horizon, size_t h);

#endif
