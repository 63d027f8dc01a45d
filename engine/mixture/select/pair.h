/* Two components, seen along the line that parts them best. */
#ifndef MIXTURE_SELECT_PAIR_H
#define MIXTURE_SELECT_PAIR_H

#include "mixture/select/dip.h"
#include "mixture/select/partition.h"

struct pair {
    const struct components *model;
    size_t sides[2];
    double *offset;          /* of the second mean from the first */
    double *factor;          /* Cholesky's, of a blend S of their covariances; S if diagonal */
    double log_determinant;  /* of S */
    double *direction;       /* S^-1 offset */
    double squared_distance; /* offset' S^-1 offset */
};

/* In scratch memory. */
radial_status pair_new(radial_context *ctx, const struct components *model, struct pair *out);
/* Takes Fisher's discriminant, for which S is the mean covariance. False if that is singular. */
bool pair_set(struct pair *p, const size_t sides[2]);
/* Turns to the direction that parts unlike covariances best (Anderson and Bahadur 1962), for which
 * each is weighed by the inverse of its side's sd. False if S is singular. */
bool pair_balance(struct pair *p);
/* The variance of one side along the direction. */
double pair_variance(const struct pair *p, size_t side);
/* The histogram of the two sides' rows along the direction. */
struct dip pair_histogram(const struct pair *p, const struct subsample *sample,
                          const struct partition *partition);

/* For a matrix in the layout of a component's covariance. The first replaces it by its factor, and
 * returns the log of its determinant: NaN if it is singular. */
double factorise_like(const struct components *c, double *matrix);
/* Sets `solved` to matrix^-1 x, and returns x . solved. */
double solve_like(const struct components *c, const double *factor, const double *x,
                  double *solved);

#endif
