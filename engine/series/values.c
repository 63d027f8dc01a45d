#include "series/values.h"

/* A forecast may leave the past's range this many times as fast as a line would have crossed it. */
#define ENVELOPE_PACE 10.0

struct summary summarise(size_t n, const double *x) {
    struct summary s = {.least = INFINITY, .most = -INFINITY};
    for (size_t t = 0; t < n; t++) {
        s.count += !isnan(x[t]);
        s.zeros += x[t] == 0;
        s.least = x[t] < s.least ? x[t] : s.least;
        s.most = x[t] > s.most ? x[t] : s.most;
    }
    if (!(s.least < s.most)) {
        s.mean = s.count ? s.least : 0;
        return s;
    }
    /* Measured by the range, no sum overflows or vanishes. */
    double middle = s.least / 2 + s.most / 2, radius = s.most - middle, sum = 0, squares = 0;
    for (size_t t = 0; t < n && radius > 0; t++) {
        double z = isnan(x[t]) ? 0 : (x[t] - middle) / radius;
        sum += z;
        squares += z * z;
    }
    sum /= (double)s.count;
    s.mean = middle + radius * sum;
    s.sd = radius * sqrt(fmax(0, squares / (double)s.count - sum * sum));
    return s;
}

double line_slope(size_t n, const double *x) {
    double count = 0, times = 0, squares = 0, values = 0, products = 0;
    for (size_t t = 0; t < n; t++)
        if (!isnan(x[t])) {
            count++;
            times += (double)t;
            squares += square((double)t);
            values += x[t];
            products += (double)t * x[t];
        }
    return count > 1 ? (count * products - times * values) / (count * squares - times * times) : 0;
}

struct standardised standardise(size_t n, const double *values, double *x) {
    struct summary all = summarise(n, values);
    struct standardised scale = {all.mean, all.sd > 0 ? all.sd : 1};
    for (size_t t = 0; t < n; t++)
        x[t] = (values[t] - scale.mean) / scale.unit;
    return scale;
}

struct envelope envelope_of(double least, double most, size_t n) {
    double range = most - least;
    if (!(range > 0))
        return (struct envelope){-INFINITY, INFINITY, 0};
    return (struct envelope){least - range, most + range, ENVELOPE_PACE * range / (double)n};
}

void fill_missing(size_t n, double *x) {
    size_t next = 0; /* the first value that is not yet settled */
    for (size_t t = 0; t < n; t++) {
        if (isnan(x[t]))
            continue;
        for (size_t gap = next; gap < t; gap++) {
            double share = next ? (double)(t - gap) / (double)(t - next + 1) : 0;
            x[gap] = (1 - share) * x[t] + (next ? share * x[next - 1] : 0);
        }
        next = t + 1;
    }
    for (size_t t = next; t < n; t++)
        x[t] = next ? x[next - 1] : 0;
}

/* Hoare's selection. */
double select_quantile(size_t n, double *x, double share) {
    ptrdiff_t rank = (ptrdiff_t)min_size((size_t)(share * (double)n), n - 1);
    for (ptrdiff_t low = 0, high = (ptrdiff_t)n - 1; low < high;) {
        double pivot = x[rank];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (x[i] < pivot)
                i++;
            while (x[j] > pivot)
                j--;
            if (i <= j) {
                double swapped = x[i];
                x[i++] = x[j];
                x[j--] = swapped;
            }
        }
        low = j < rank ? i : low;
        high = rank < i ? j : high;
    }
    return x[rank];
}

double normalise_logs(size_t n, double *weights) {
    double top = weights[0], sum = 0;
    for (size_t i = 1; i < n; i++)
        top = weights[i] > top ? weights[i] : top;
    for (size_t i = 0; i < n; i++)
        sum += weights[i] = exp(weights[i] - top);
    for (size_t i = 0; i < n; i++)
        weights[i] /= sum;
    return top + log(sum);
}
