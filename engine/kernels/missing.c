#include "kernels/missing.h"

#include "kernels/vector.h"

#include <string.h>

/* One row under LANES components. */
struct completion {
    size_t count;          /* of missing cells */
    vec *z;                /* d: the deviations, missing ones at their conditional mean */
    const uint32_t *cells; /* which are missing */
    vec *pivots;           /* D^-1, where P_MM = L D L' */
    vec *lower;            /* count x count: L */
};

INLINE vec precision(const struct missing_model *model, size_t a, size_t b, size_t j) {
    return load(model->precisions + (model->diagonal ? a : a * model->d + b) * model->k + j);
}

static void gather(size_t d, const struct tile *tile, double *memory, struct incomplete *out) {
    double *x = out->x = memory;
    uint32_t *inputs = out->inputs = (uint32_t *)(x + d * TILE_STRIDE);
    out->cells = inputs + d * TILE_STRIDE;
    out->fills = x + 2 * d * TILE_STRIDE;
    out->volumes = out->fills + MAX_LANES * d * TILE_STRIDE;
    out->work = out->volumes + MAX_LANES * TILE_STRIDE;
    size_t count = 0;
    for (size_t t = 0; t < tile->padded; t += LANES) {
        vec sum = {0}; /* cells are finite or NaN */
        for (size_t a = 0; a < d; a++)
            sum += 0 * load(tile->x + a * TILE_STRIDE + t);
        for (unsigned left = lanes_above(splat(1), sum) ^ ((1U << LANES) - 1); left;
             left &= left - 1)
            out->places[count++] = (uint32_t)t + (uint32_t)__builtin_ctz(left);
    }
    out->count = count;
    out->padded = (count + TILE_PADDING - 1) / TILE_PADDING * TILE_PADDING;
    for (size_t a = 0; a < d * TILE_STRIDE && count > 0; a += TILE_STRIDE)
        memset(x + a + out->padded - TILE_PADDING, 0, TILE_PADDING * sizeof *x);
    uint32_t missing = out->starts[0] = 0;
    for (size_t i = 0; i < count; i++) {
        const double *row = tile->x + out->places[i];
        for (size_t a = 0; a < d; a++) {
            inputs[missing] = (uint32_t)a;
            missing += isnan(x[a * TILE_STRIDE + i] = row[a * TILE_STRIDE]) != 0;
        }
        out->starts[i + 1] = missing;
        for (size_t cell = out->starts[i]; cell < missing; cell++)
            out->cells[cell] = inputs[cell] * TILE_STRIDE + (uint32_t)i;
    }
}

/* count x count, after L: L^-1, and before that room for one of its rows. */
INLINE vec *spare(const struct completion *row) {
    return row->lower + row->count * row->count;
}

INLINE void factorise(const struct missing_model *model, size_t j, const struct completion *row) {
    size_t m = row->count;

    for (size_t a = 0; a < m; a++) {
        vec pivot = precision(model, row->cells[a], row->cells[a], j);
        for (size_t b = 0; b < a && !model->diagonal; b++) {
            vec *scaled = spare(row); /* the current row of L D */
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

INLINE void complete_row(const struct missing_model *model, size_t j, const double *x,
                         const struct completion *row) {
    size_t m = row->count;
    vec *z = row->z;
    for (size_t a = 0; a < model->d && !model->diagonal; a++)
        z[a] = x[a * TILE_STRIDE] - load(model->means + a * model->k + j);
    for (size_t a = 0; a < m; a++)
        z[row->cells[a]] = splat(0);
    factorise(model, j, row);
    if (model->diagonal)
        return;
    vec *solution = spare(row);
    for (size_t a = 0; a < m; a++) {
        const double *line = model->precisions + row->cells[a] * model->d * model->k + j;
        vec sum = {0}, other = {0}; /* two, or each addition would wait for the last */
        size_t c = model->d % 2;
        if (c)
            sum = -load(line) * z[0];
        for (; c < model->d; c += 2) {
            sum -= load(line + c * model->k) * z[c];
            other -= load(line + (c + 1) * model->k) * z[c + 1];
        }
        sum += other;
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

/* Adds r C, where C = L'^-1 D^-1 L^-1. */
INLINE void add_uncertainty(const struct missing_model *model, const struct completion *row, vec r,
                            size_t j, size_t count, const struct uncertainty *to) {
    size_t m = row->count;
    bool coupled = !model->diagonal;
    for (size_t a = 0; a < m && coupled; a++) {
        spare(row)[a * m + a] = splat(1);
        for (size_t b = 0; b < a; b++) {
            vec sum = {0};
            for (size_t c = b; c < a; c++)
                sum -= row->lower[a * m + c] * spare(row)[c * m + b];
            spare(row)[a * m + b] = sum;
        }
    }
    for (size_t a = 0; a < m; a++)
        for (size_t b = to->width > 0 && coupled ? 0 : a; b <= a; b++) {
            vec sum = coupled ? row->pivots[a] * spare(row)[a * m + b] : row->pivots[a];
            for (size_t c = a + 1; c < m && coupled; c++)
                sum += spare(row)[c * m + a] * row->pivots[c] * spare(row)[c * m + b];
            double *cell = to->sums + row->cells[a] * to->width + row->cells[b];
            sum *= r;
            for (size_t i = 0; i < LANES && j + i < count; i++)
                cell[(j + i) * to->stride] += sum[i];
        }
}

INLINE vec responsibilities_from(size_t j, size_t count, const double *r) {
    vec weight = {0};
    for (size_t i = 0; i < LANES && j + i < count; i++)
        weight[i] = r[(j + i) * TILE_STRIDE];
    return weight;
}

/* For row i, under the components from j on. */
INLINE void complete_lanes(const struct missing_model *model, size_t j, size_t count,
                           const struct incomplete *rows, size_t i, const struct uncertainty *to) {
    size_t missing = rows->starts[i + 1] - rows->starts[i];
    vec *z = (vec *)rows->work;
    struct completion row = {missing, z, rows->inputs + rows->starts[i], z + model->d,
                             z + 2 * model->d};
    double *fills = rows->fills + rows->starts[i] * (size_t)MAX_LANES + j % MAX_LANES;
    vec r = to ? responsibilities_from(j, count, to->r + rows->places[i]) : splat(1);
    if (!lanes_above(r, splat(0))) {
        for (size_t m = 0; m < missing; m++)
            store(fills + m * MAX_LANES, splat(0));
        return;
    }
    complete_row(model, j, rows->x + i, &row);
    for (size_t m = 0; m < missing; m++)
        store(fills + m * MAX_LANES,
              load(model->means + row.cells[m] * model->k + j) + row.z[row.cells[m]]);
    if (to) {
        add_uncertainty(model, &row, r, j, count, to);
        return;
    }
    vec volume = {0};
    for (size_t m = 0; m < missing; m++)
        volume -= vlog(2 * M_PI * row.pivots[m]);
    store(rows->volumes + i * MAX_LANES + j % MAX_LANES, volume);
}

static void complete(const struct missing_model *model, size_t first, size_t count,
                     const struct incomplete *rows, const struct uncertainty *to) {
    for (size_t i = 0; i < rows->count; i++)
        for (size_t j = first; j < first + MAX_LANES && j < count; j += LANES)
            complete_lanes(model, j, count, rows, i, to);
}

DEFINE_KERNELS(missing) = {gather, complete};
