/* Forward selection, by sweeping the matrix of centred cross-products on one column at a time. */
#include "series/stepwise.h"

#include "core/linalg.h"

#define ROUNDING 1e-12 /* the share of a column's squares that is not told from 0 */

enum { ROWS_PER_TERM = 4 };

/* Gauss-Jordan elimination: the pivot's row then holds each column's slope on it. */
static void sweep_on(size_t size, double *products, size_t pivot) {
    double *row = products + pivot * size, scale = 1 / row[pivot];
    for (size_t j = 0; j < size; j++)
        row[j] *= scale;
    for (size_t i = 0; i < size; i++) {
        double factor = products[i * size + pivot];
        for (size_t j = 0; j < size && i != pivot; j++)
            products[i * size + j] -= factor * row[j];
    }
}

void stepwise_fit(struct workspace work, struct stepwise *r) {
    size_t size = r->count + 1, target = r->count, terms = 0;
    double *products = workspace_take(&work, size * size), n = (double)r->rows;
    double means[MOST_TERMS + 1] = {0}, floors[MOST_TERMS + 1] = {0};
    bool taken[MOST_TERMS] = {0};
    for (size_t i = 0; i < size; i++) {
        for (size_t t = 0; t < r->rows; t++)
            means[i] += r->columns[i][t];
        means[i] /= n;
        for (size_t j = 0; j <= i; j++)
            products[i * size + j] = products[j * size + i] =
                dot(r->rows, r->columns[i], r->columns[j]) - n * means[i] * means[j];
        floors[i] = ROUNDING * (products[i * size + i] + n * square(means[i])) + 1e-300;
    }
    const double *error = &products[size * size - 1];
    for (; ROWS_PER_TERM * (terms + 1) <= r->rows && *error > floors[target]; terms++) {
        size_t best = target;
        double top = -expm1(-r->price / n) * *error;
        for (size_t i = 0; i < target; i++) {
            double left = products[i * size + i];
            if (!taken[i] && left > floors[i] && square(products[i * size + target]) > top * left) {
                best = i;
                top = square(products[i * size + target]) / left;
            }
        }
        if (best == target)
            break;
        taken[best] = true;
        sweep_on(size, products, best);
    }
    r->intercept = means[target];
    for (size_t i = 0; i < target; i++) {
        r->slopes[i] = taken[i] ? products[i * size + target] : 0;
        r->intercept -= r->slopes[i] * means[i];
    }
    r->score = log(fmax(*error, floors[target]) / n) + (double)terms * r->price / n;
}
