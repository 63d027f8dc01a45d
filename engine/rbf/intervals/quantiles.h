/* How large errors get. */
#ifndef RBF_INTERVALS_QUANTILES_H
#define RBF_INTERVALS_QUANTILES_H

#include "rbf/intervals/noise.h"

/* The t for which |T| < t has the probability `level`. Infinite freedom gives the normal's. */
double student_quantile(double level, double freedom);

/* The sizes of errors, with their weights; `count` is the effective number of rows. */
struct errors {
    size_t rows;
    double *sizes;
    const double *weights;
    double count;
};

/* What a new error stays below, with the probability of |N(0, 1)| < z, for each z of the table. */
radial_status tabulate_quantiles(radial_context *ctx, const struct errors *errors, double freedom,
                                 double quantiles[ERROR_QUANTILES]);

#endif
