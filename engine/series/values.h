/* A series as a plain array, one value to a step, where NaN is a missing one. */
#ifndef SERIES_VALUES_H
#define SERIES_VALUES_H

#include "core/context.h"

#include <math.h>

#define EXACT_SD 1e-4 /* of a series' own: no other forecast could add to one so close */

/* A task's scratch memory. It is passed by value, so what a function takes is free on return. */
struct workspace {
    double *next;
    enum isa isa;
};

static inline double *workspace_take(struct workspace *work, size_t count) {
    work->next += count;
    return work->next - count;
}

static inline double square(double x) {
    return x * x;
}

static inline double clamp(double x, double least, double most) {
    return x < least ? least : x > most ? most : x;
}

/* Of the values that are present. */
struct summary {
    size_t count, zeros;
    double mean, sd, least, most;
};

struct summary summarise(size_t n, const double *x);

/* By least squares, for each step. */
double line_slope(size_t n, const double *x);

struct standardised {
    double mean, unit;
    bool changed; /* by more than the scale */
};

/* Sets x, which may be the values themselves, to (values - mean) / unit. */
struct standardised standardise(size_t n, const double *values, double *x);

/* Bounds that only a diverging forecast reaches: a whole range beyond the past, and widening. */
struct envelope {
    double least, most, pace;
};

/* For n values that lie between these. */
struct envelope envelope_of(double least, double most, size_t n);

static inline double envelope_clamp(struct envelope e, size_t step, double value) {
    return clamp(value, e.least - (double)step * e.pace, e.most + (double)step * e.pace);
}

/* Draws straight lines through missing values, and level ones to the ends. Without any value:
 * zeros. */
void fill_missing(size_t n, double *x);

/* Adds a value to `count` ascending ones, unless it is missing. Returns their new number. */
static inline size_t insert_sorted(size_t count, double *sorted, double value) {
    size_t place = count;
    if (isnan(value))
        return count;
    for (; place > 0 && sorted[place - 1] > value; place--)
        sorted[place] = sorted[place - 1];
    sorted[place] = value;
    return count + 1;
}

/* The value that a share of the n > 0 values lies below. Reorders them; none may be missing. */
double select_quantile(size_t n, double *x, double share);

/* Turns logarithms of weights into weights that add up to 1, and returns ln of their old sum. */
double normalise_logs(size_t n, double *weights);

#endif
