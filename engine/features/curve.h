/* A piecewise linear function of one number, level beyond its knots: a term of an additive model.
 */
#ifndef FEATURES_CURVE_H
#define FEATURES_CURVE_H

#include <stdbool.h>
#include <stddef.h>

enum { CURVE_KNOTS = 12 };

struct curve {
    size_t count;
    double knots[CURVE_KNOTS], values[CURVE_KNOTS];
};

/* Zero, with up to `most` (at least 2) knots at quantiles of x, which has no NaN. */
struct curve curve_over(size_t rows, const double *x, size_t most);
bool curve_is_zero(const struct curve *curve);
/* Adds factor times the curve at each x to `sums`. */
void curve_add(const struct curve *curve, double factor, size_t rows, const double *x,
               double *sums);

/* Makes the curve rise by `rise` over a `span` before `first` and after `last`. It must have room
 * for four more knots. */
void curve_raise_ends(struct curve *curve, double first, double last, double span, double rise);

/* Fits the curve's values to y by least squares, with weights w (NULL: all 1), and shrinks them
 * towards 0 by the James-Stein rule. Returns how far the fit is beyond chance, roughly in standard
 * deviations. y should have a mean of about 0. */
double curve_fit(struct curve *curve, size_t rows, const double *x, const double *y,
                 const double *w);

#endif
