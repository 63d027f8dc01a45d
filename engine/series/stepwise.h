/* Linear regression on the few of many candidate columns that are worth their price. */
#ifndef SERIES_STEPWISE_H
#define SERIES_STEPWISE_H

#include "series/values.h"

/* Forward selection, for a caller that chooses the columns by a rule of its own. */
struct selection {
    size_t rows, count;
    const double *const *columns; /* the candidates, then the target; none missing */
    double *sums, *products;      /* of each column; of each pair, in the lower triangle */
    double *left, *with_target;   /* squares and products, once the taken ones are projected out */
    double *factor;               /* a row of Cholesky's factor for each one taken */
    size_t taken;
};

/* The workspace for taking up to `most` of `count` candidates. */
static inline size_t selection_doubles(size_t count, size_t most) {
    return (count + 1) * (count + 4 + most);
}

struct selection selection_new(struct workspace work, size_t rows, size_t count,
                               const double *const *columns);
/* Reads column i. All must be read before any is taken, in order, and the target too. */
void selection_read(struct selection *s, size_t i);
/* What column i would take off rows x ln(squared error); 0 if it cannot be taken. */
double selection_gain(const struct selection *s, size_t i);
void selection_take(struct selection *s, size_t i);

enum { MOST_TERMS = 128, STEPWISE_WORKSPACE = (MOST_TERMS + 1) * (2 * MOST_TERMS + 4) };

/* The whole of a regression in which each term has the same price. */
struct stepwise {
    size_t rows, count;
    const double *columns[MOST_TERMS + 1]; /* the candidates, then the target; none missing */
    size_t forced;                         /* so many of the first are taken in any case */
    double price;                          /* of a term, in rows x ln(squared error) */
    /* The result. */
    double intercept, slopes[MOST_TERMS]; /* 0 for a column that was not taken */
    double score;                         /* ln(mean squared error) + terms x price / rows */
};

void stepwise_fit(struct workspace work, struct stepwise *r);

/* The standard deviation of the errors to expect. */
static inline double stepwise_error(const struct stepwise *r) {
    return exp(r->score / 2);
}

#endif
