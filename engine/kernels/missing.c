#include "kernels/missing.h"

#include "kernels/vector.h"

/* One row under LANES components. */
struct completion {
    size_t count;  /* of missing cells */
    vec *z;        /* d: the deviations, missing ones at their conditional mean */
    size_t *cells; /* which are missing */
    vec *pivots;   /* D^-1, where P_MM = L D L' */
    vec *lower;    /* count x count: L */
    vec *inverse;  /* count x count: L^-1 */
};

INLINE vec precision(const struct missing_model *model, size_t a, size_t b, size_t j) {
    return load(model->precisions + (model->diagonal ? a : a * model->d + b) * model->k + j);
}

static struct completion find_missing(const struct missing_model *model, const double *x,
                                      double *work) {
    size_t d = model->d;
    struct completion row = {.z = (vec *)work, .pivots = (vec *)work + d};
    row.cells = (size_t *)(row.pivots + d);
    for (size_t a = 0; a < d; a++) {
        row.cells[row.count] = a;
        row.count += isnan(x[a * TILE_STRIDE]) != 0;
    }
    if (!model->diagonal) {
        row.lower = row.pivots + 2 * d;
        row.inverse = row.lower + row.count * row.count;
    }
    return row;
}

static void factorise(const struct missing_model *model, size_t j, const struct completion *row) {
    size_t m = row->count;
    vec *scaled = row->inverse; /* the current row of L D */
    for (size_t a = 0; a < m; a++) {
        vec pivot = precision(model, row->cells[a], row->cells[a], j);
        for (size_t b = 0; b < a && !model->diagonal; b++) {
            vec sum = precision(model, row->cells[a], row->cells[b], j);
            for (size_t c = 0; c < b; c++)
                sum -= scaled[c] * row->lower[b * m + c];
            scaled[b] = sum;
            row->lower[a * m + b] = sum * row->pivots[b];
            pivot -= sum * row->lower[a * m + b];
        }
        row->pivots[a] = 1 / vmax(pivot, splat(1e-300));
    }
}

static void complete(const struct missing_model *model, size_t j, const double *x,
                     const struct completion *row) {
    size_t m = row->count;
    vec *z = row->z;
    for (size_t a = 0; a < model->d; a++)
        z[a] = x[a * TILE_STRIDE] - load(model->means + a * model->k + j);
    for (size_t a = 0; a < m; a++)
        z[row->cells[a]] = splat(0);
    factorise(model, j, row);
    if (model->diagonal)
        return;
    vec *solution = row->inverse;
    for (size_t a = 0; a < m; a++) {
        vec sum = {0};
        for (size_t b = 0; b < model->d; b++)
            sum -= precision(model, row->cells[a], b, j) * z[b];
        for (size_t b = 0; b < a; b++)
            sum -= row->lower[a * m + b] * solution[b];
        solution[a] = sum;
    }
    for (size_t a = m; a-- > 0;) {
        vec sum = solution[a] * row->pivots[a];
        for (size_t b = a + 1; b < m; b++)
            sum -= row->lower[b * m + a] * z[row->cells[b]];
        z[row->cells[a]] = sum;
    }
}

INLINE void store_with_volume(const struct completion *row, vec sum, size_t count, double *q) {
    for (size_t a = 0; a < row->count; a++)
        sum -= vlog(2 * M_PI * row->pivots[a]);
    for (size_t i = 0; i < LANES && i < count; i++)
        q[i * TILE_STRIDE] = sum[i];
}

static void distances(const struct missing_model *model, size_t count, const double *x, double *q,
                      double *work) {
    struct completion row = find_missing(model, x, work);
    for (size_t j = 0; j < count; j += LANES) {
        complete(model, j, x, &row);
        vec sum = {0};
        for (size_t a = 0; a < model->d; a++) {
            vec across = {0};
            for (size_t b = 0; b < a && !model->diagonal; b++)
                across += precision(model, a, b, j) * row.z[b];
            sum += row.z[a] * (2 * across + precision(model, a, a, j) * row.z[a]);
        }
        store_with_volume(&row, sum, count - j, q + j * TILE_STRIDE);
    }
}

static void volumes(const struct missing_model *model, size_t count, const double *x, double *q,
                    double *work) {
    struct completion row = find_missing(model, x, work);
    for (size_t j = 0; j < count; j += LANES) {
        factorise(model, j, &row);
        store_with_volume(&row, splat(0), count - j, q + j * TILE_STRIDE);
    }
}

INLINE void add_to(double *cell, vec v) {
    store(cell, load(cell) + v);
}

/* Adds r C, where C = L'^-1 D^-1 L^-1. */
static void add_uncertainty(const struct missing_model *model, const struct completion *row, vec r,
                            bool full, double *second) {
    size_t m = row->count;
    bool coupled = !model->diagonal;
    for (size_t a = 0; a < m && coupled; a++) {
        row->inverse[a * m + a] = splat(1);
        for (size_t b = 0; b < a; b++) {
            vec sum = {0};
            for (size_t c = b; c < a; c++)
                sum -= row->lower[a * m + c] * row->inverse[c * m + b];
            row->inverse[a * m + b] = sum;
        }
    }
    for (size_t a = 0; a < m; a++)
        for (size_t b = full && coupled ? 0 : a; b <= a; b++) {
            vec sum = coupled ? row->pivots[a] * row->inverse[a * m + b] : row->pivots[a];
            for (size_t c = a + 1; c < m && coupled; c++)
                sum += row->inverse[c * m + a] * row->pivots[c] * row->inverse[c * m + b];
            size_t cell = full ? row->cells[a] * model->d + row->cells[b] : row->cells[a];
            add_to(second + cell * model->k, r * sum);
        }
}

INLINE vec responsibilities_from(size_t j, size_t count, const double *r) {
    vec weight = {0};
    for (size_t i = 0; i < LANES && j + i < count; i++)
        weight[i] = r[(j + i) * TILE_STRIDE];
    return weight;
}

static void moments(const struct missing_model *model, size_t count, const double *x,
                    const double *r, bool full, double *counts, double *first, double *second,
                    double *work) {
    struct completion row = find_missing(model, x, work);
    for (size_t j = 0; j < count; j += LANES) {
        vec weight = responsibilities_from(j, count, r);
        if (!lanes_above(weight, splat(0)))
            continue;
        complete(model, j, x, &row);
        add_to(counts + j, weight);
        for (size_t a = 0; a < model->d; a++) {
            vec weighted = weight * row.z[a];
            add_to(first + a * model->k + j, weighted);
            for (size_t b = full ? 0 : a; second && b <= a; b++)
                add_to(second + (full ? a * model->d + b : a) * model->k + j, weighted * row.z[b]);
        }
        if (second)
            add_uncertainty(model, &row, weight, full, second + j);
    }
}

static void impute(const struct missing_model *model, size_t count, const double *x,
                   const double *r, double *const *columns, size_t place, double *work) {
    struct completion row = find_missing(model, x, work);
    for (size_t i = 0; i < row.count; i++)
        columns[row.cells[i]][place] = 0;
    for (size_t j = 0; j < count; j += LANES) {
        vec weight = responsibilities_from(j, count, r);
        if (!lanes_above(weight, splat(0)))
            continue;
        complete(model, j, x, &row);
        for (size_t i = 0; i < row.count; i++) {
            size_t a = row.cells[i];
            columns[a][place] += vsum(weight * (load(model->means + a * model->k + j) + row.z[a]));
        }
    }
}

DEFINE_KERNELS(missing) = {distances, volumes, moments, impute};
