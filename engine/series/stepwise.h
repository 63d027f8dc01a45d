/* Linear regression on the few of many candidate columns that are worth their price. */
#ifndef SERIES_STEPWISE_H
#define SERIES_STEPWISE_H

#include "series/values.h"

enum { MOST_TERMS = 64, STEPWISE_WORKSPACE = (MOST_TERMS + 1) * (MOST_TERMS + 2) };

struct stepwise {
    size_t rows, count;
    const double *columns[MOST_TERMS + 1]; /* the candidates, then the target; none missing */
    double price;                          /* of a term, in rows x ln(squared error) */
    /* The result. */
    double intercept, slopes[MOST_TERMS]; /* 0 for a column that was not taken */
    double score;                         /* ln(mean squared error) + terms x price / rows */
};

void stepwise_fit(struct workspace work, struct stepwise *r);

#endif
