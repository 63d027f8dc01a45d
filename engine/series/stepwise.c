/* Cholesky's factorisation of the centred cross-products, with the chosen columns as its pivots. */
#include "series/stepwise.h"

#include "core/argmax.h"
#include "core/linalg.h"

#include <string.h>

#define ROUNDING 1e-11 /* the share of a column's squares that is not told from 0 */

enum { ROWS_PER_TERM = 4 }; /* at the least */

struct selection selection_new(struct workspace work, size_t rows, size_t count,
                               const double *const *columns) {
    struct selection s = {rows, count, columns};
    s.sums = workspace_take(&work, count + 1);
    s.left = workspace_take(&work, count + 1);
    s.with_target = workspace_take(&work, count + 1);
    s.products = workspace_take(&work, (count + 1) * (count + 1));
    s.factor = work.next;
    return s;
}

static double *product(const struct selection *s, size_t i, size_t j) {
    return &s->products[max_size(i, j) * (s->count + 1) + min_size(i, j)];
}

static double centred_product(const struct selection *s, size_t i, size_t j) {
    return *product(s, i, j) - s->sums[i] * s->sums[j] / (double)s->rows;
}

/* The next lag of a series is the same cells but for one at either end. */
static bool is_next_lag(const struct selection *s, size_t i) {
    return i > 0 && s->columns[i] + 1 == s->columns[i - 1];
}

void selection_read(struct selection *s, size_t i) {
    const double *x = s->columns[i];
    size_t n = s->rows;
    bool slides = is_next_lag(s, i);
    double sum = slides ? s->sums[i - 1] + x[0] - x[n] : 0;
    for (size_t t = 0; t < n && !slides; t++)
        sum += x[t];
    s->sums[i] = sum;
    for (size_t j = 0; j <= i; j++) {
        const double *y = s->columns[j];
        *product(s, i, j) = slides && is_next_lag(s, j)
                                ? *product(s, i - 1, j - 1) + x[0] * y[0] - x[n] * y[n]
                                : dot(n, x, y);
    }
    s->left[i] = centred_product(s, i, i);
    for (size_t j = 0; j <= i && i == s->count; j++)
        s->with_target[j] = centred_product(s, i, j);
}

/* The squares of column i that are only rounding, for values of the order of 1. */
static double rounding_of(const struct selection *s, size_t i) {
    return ROUNDING * (fabs(*product(s, i, i)) + 1e-3 * (double)s->rows);
}

static bool is_spent(const struct selection *s, size_t i) {
    return !(s->left[i] > rounding_of(s, i));
}

double selection_gain(const struct selection *s, size_t i) {
    if (is_spent(s, i) || is_spent(s, s->count) || ROWS_PER_TERM * (s->taken + 1) > s->rows)
        return 0;
    double explained = square(s->with_target[i]) / s->left[i] / s->left[s->count];
    return -(double)s->rows * log(fmax(1 - explained, ROUNDING));
}

void selection_take(struct selection *s, size_t pivot) {
    if (is_spent(s, pivot))
        return;
    size_t size = s->count + 1;
    double *row = s->factor + s->taken++ * size, length = sqrt(s->left[pivot]);
    for (size_t i = 0; i < size; i++) {
        double rest = centred_product(s, pivot, i);
        for (const double *earlier = s->factor; earlier < row; earlier += size)
            rest -= earlier[pivot] * earlier[i];
        row[i] = rest / length;
    }
    for (size_t i = 0; i < size; i++) {
        s->left[i] -= row[i] * row[i];
        s->with_target[i] -= row[i] * row[s->count];
    }
    s->left[pivot] = 0;
}

void stepwise_fit(struct workspace work, struct stepwise *r) {
    struct selection s = selection_new(work, r->rows, r->count, r->columns);
    size_t pivots[MOST_TERMS + 1], target = r->count;
    double n = (double)r->rows, gains[MOST_TERMS] = {0};
    for (size_t i = 0; i <= target; i++)
        selection_read(&s, i);
    for (size_t turn = 0;; turn++) {
        for (size_t i = 0; i < target; i++)
            gains[i] = selection_gain(&s, i);
        size_t best = turn < r->forced ? turn : argmax(gains, target, 1);
        if (turn >= r->forced && !(gains[best] > r->price))
            break;
        pivots[s.taken] = best;
        selection_take(&s, best);
    }
    memset(r->slopes, 0, sizeof r->slopes);
    r->intercept = s.sums[target] / n;
    for (size_t k = s.taken; k-- > 0;) {
        const double *row = s.factor + k * (target + 1);
        r->slopes[pivots[k]] = (row[target] - dot(target, row, r->slopes)) / row[pivots[k]];
        r->intercept -= r->slopes[pivots[k]] * s.sums[pivots[k]] / n;
    }
    r->score =
        log(fmax(s.left[target], rounding_of(&s, target)) / n) + (double)s.taken * r->price / n;
}
