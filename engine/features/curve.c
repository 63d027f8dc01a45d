#include "features/curve.h"

#include "data/labels.h"

#include <math.h>

enum { SAMPLED_ROWS = 128 };
static const double PRIOR_ROWS = 0.5; /* at 0 for each knot, which keeps the system regular */

struct curve curve_over(size_t rows, const double *x, size_t most) {
    double sample[SAMPLED_ROWS];
    size_t count = rows < SAMPLED_ROWS ? rows : SAMPLED_ROWS;
    double least = x[0], greatest = x[0];
    for (size_t t = 0; t < rows; t++) {
        least = x[t] < least ? x[t] : least;
        greatest = x[t] > greatest ? x[t] : greatest;
    }
    /* Steps of the golden ratio fall in with no cycle of the rows. */
    for (size_t i = 0; i < count; i++)
        sample[i] =
            x[count == rows ? i : (size_t)(fmod(0.6180339887498949 * (double)i, 1) * (double)rows)];
    sort_numbers(sample, count);
    struct curve curve = {1, {least}};
    for (size_t k = 1; k < most; k++) {
        double knot = k + 1 < most ? sample[k * count / (most - 1)] : greatest;
        if (knot > curve.knots[curve.count - 1])
            curve.knots[curve.count++] = knot;
    }
    return curve;
}

/* The knot before x, and how far x is on the way to the next. There are at least two. */
static inline size_t locate(const struct curve *curve, double x, double *part) {
    size_t k = 0;
    for (size_t i = 1; i + 1 < curve->count; i++)
        k += x >= curve->knots[i];
    double way = (x - curve->knots[k]) / (curve->knots[k + 1] - curve->knots[k]);
    *part = way > 1 ? 1 : way > 0 ? way : 0;
    return k;
}

bool curve_is_zero(const struct curve *curve) {
    bool is_zero = true;
    for (size_t k = 0; k < curve->count; k++)
        is_zero &= curve->values[k] == 0;
    return is_zero;
}

void curve_add(const struct curve *curve, double factor, size_t rows, const double *x,
               double *sums) {
    if (curve_is_zero(curve))
        return;
    for (size_t t = 0; t < rows; t++) {
        double part = 0;
        size_t k = locate(curve, x[t], &part);
        sums[t] += factor * ((1 - part) * curve->values[k] + part * curve->values[k + 1]);
    }
}

static void append_knot(struct curve *curve, double knot, double value) {
    if (curve->count == 0 || knot > curve->knots[curve->count - 1]) {
        curve->knots[curve->count] = knot;
        curve->values[curve->count++] = value;
    }
}

void curve_raise_ends(struct curve *curve, double first, double last, double span, double rise) {
    struct curve old = *curve;
    double end = old.values[old.count > 0 ? old.count - 1 : 0];
    curve->count = 0;
    append_knot(curve, first - span, old.values[0] + rise);
    append_knot(curve, first, old.values[0]);
    for (size_t k = 0; k < old.count; k++)
        append_knot(curve, old.knots[k], old.values[k]);
    append_knot(curve, last, end);
    append_knot(curve, last + span, end + rise);
}

double curve_fit(struct curve *curve, size_t rows, const double *x, const double *y,
                 const double *w) {
    size_t count = curve->count;
    double diagonal[CURVE_KNOTS] = {0}, beside[CURVE_KNOTS] = {0}, right[CURVE_KNOTS] = {0};
    double weight = 0, squares = 0, explained = 0;
    for (size_t t = 0; count > 1 && t < rows; t++) {
        double part = 0, v = w ? w[t] : 1;
        size_t k = locate(curve, x[t], &part);
        diagonal[k] += v * (1 - part) * (1 - part);
        diagonal[k + 1] += v * part * part;
        beside[k] += v * part * (1 - part);
        right[k] += v * (1 - part) * y[t];
        right[k + 1] += v * part * y[t];
        weight += v;
        squares += v * y[t] * y[t];
    }
    /* The normal equations are tridiagonal. */
    for (size_t k = 0; k < count; k++) {
        double ratio = k ? beside[k - 1] / diagonal[k - 1] : 0;
        diagonal[k] += PRIOR_ROWS - (k ? ratio * beside[k - 1] : 0);
        right[k] -= k ? ratio * right[k - 1] : 0;
        explained += right[k] * right[k] / diagonal[k];
    }
    double freedom = (double)count - 1;
    double chi_squared = explained > 0 ? explained / squares * weight : 0;
    double shrink = chi_squared > freedom + 1 ? 1 - (freedom + 1) / chi_squared : 0;
    double next = 0;
    for (size_t k = count; k-- > 0;) {
        next = (right[k] - beside[k] * next) / diagonal[k];
        curve->values[k] = shrink * next;
    }
    return count > 1 ? sqrt(2 * chi_squared) - sqrt(2 * freedom - 1)
                     : 0; /* Fisher's approximation */
}
