#include "kernels/patch.h"

#include "kernels/vector.h"

enum { ROWS = 4, COLUMNS = EVEN_BLOCK }; /* of the block of L that stays in registers */

INLINE vec entry(const double *array, size_t index) {
    return load(array + index * LANES);
}

INLINE void set_entry(double *array, size_t index, vec value) {
    store(array + index * LANES, value);
}

INLINE double *row_of(const struct patch_system *s, size_t i) {
    size_t top = i / ROWS * ROWS;
    return s->lower + (patch_triangle(top) + (i - top) * (top + ROWS)) * LANES;
}

static void activate(enum basis basis, size_t count, double *q, double *slopes) {
    JOIN(basis, ISA).activate(basis, 1, count, q, slopes);
}

/* From a point, whose coordinates are `stride` entries apart, to the first `count` slots. */
static void distances(const struct patch_system *s, const double *point, size_t stride,
                      size_t count, double *q) {
    vec rate = load(s->rates);
    UNROLLED (last, PATCH_INPUTS) {
        if (s->d != last + 1)
            continue;
        vec from[PATCH_INPUTS];
        UNROLLED (a, last + 1)
            from[a] = entry(point, a * stride);
        const double *x = s->x;
        for (size_t j = 0, size = s->size; j < count; j++) {
            vec sum = {0};
            UNROLLED (a, last + 1) {
                vec step = entry(x, a * size + j) - from[a];
                sum += step * step;
            }
            set_entry(q, j, sum * rate);
        }
    }
}

/* K_iA - g K_AA / 2 at one anchor, for a point whose Lagrange values are `stride` entries apart. */
INLINE vec half_entry(const struct patch_system *s, size_t anchor, vec kernel, const double *g,
                      size_t stride) {
    for (size_t b = 0; b < s->terms; b++)
        kernel -= 0.5 * entry(g, b * stride) * entry(s->columns, anchor * s->size + b);
    return kernel;
}

static void fill_anchor_columns(const struct patch_system *s) {
    size_t size = s->size;
    for (size_t a = 0; a < s->terms; a++)
        distances(s, s->x + a * LANES, size, size, s->columns + a * size * LANES);
    activate(s->basis, s->terms * size * LANES, s->columns, NULL);
    for (size_t a = 0; a < s->terms; a++) {
        double *column = s->columns + a * size * LANES;
        for (size_t i = 0; i < size; i++)
            set_entry(column, i, basis_sign(s->basis) * entry(column, i));
        set_entry(column, a, entry(column, a) + load(s->ridges) * entry(s->noise, a));
        for (size_t i = 0; i < size; i++)
            set_entry(s->halves, a * size + i,
                      half_entry(s, a, entry(column, i), s->lagrange + i * LANES, size));
    }
}

/* block -= left right', with `count` terms that lie `step` entries apart. */
INLINE void subtract_products(vec block[ROWS][COLUMNS], size_t count, size_t step,
                              const double *left, size_t left_stride, const double *right,
                              size_t right_stride) {
    for (size_t k = 0; k < count * step; k += step) {
        vec across[COLUMNS];
        UNROLLED (c, COLUMNS)
            across[c] = held(entry(right, c * right_stride + k));
        UNROLLED (r, ROWS) {
            vec down = held(entry(left, r * left_stride + k));
            UNROLLED (c, COLUMNS)
                block[r][c] -= down * across[c];
        }
    }
}

/* Turns a block of the kernel's values, from row i and column j on, into that of L. */
INLINE void factor_block(const struct patch_system *s, size_t i, size_t j, bool on_diagonal) {
    size_t stride = i + ROWS;
    size_t other_stride = j / ROWS * ROWS + ROWS;
    double *own = row_of(s, i);
    double *other = row_of(s, j);
    vec block[ROWS][COLUMNS];
    UNROLLED (r, ROWS)
        UNROLLED (c, COLUMNS)
            block[r][c] = basis_sign(s->basis) * entry(own, r * stride + j + c);
    subtract_products(block, s->terms, s->size, s->lagrange + i * LANES, 1, s->halves + j * LANES,
                      1);
    subtract_products(block, s->terms, s->size, s->halves + i * LANES, 1, s->lagrange + j * LANES,
                      1);
    subtract_products(block, j, 1, own, stride, other, other_stride);
    UNROLLED (c, COLUMNS) {
        UNROLLED (k, c)
            UNROLLED (r, ROWS)
                block[r][c] -= block[r][k] * entry(other, c * other_stride + j + k);
        if (on_diagonal) {
            UNROLLED (r, ROWS)
                set_entry(own, r * stride + j + c, block[r][c]);
            vec square = entry(other, c * other_stride + j + c) + entry(s->inert, j + c) +
                         load(s->ridges) * entry(s->noise, j + c);
            set_entry(s->pivots, j + c, 1 / vsqrt(square));
        }
        UNROLLED (r, ROWS)
            set_entry(own, r * stride + j + c, block[r][c] *= entry(s->pivots, j + c));
    }
}

static void factor(const struct patch_system *system, double *log_determinants) {
    const struct patch_system s = *system; /* a copy, which the stores cannot change */
    vec sum = {0};
    fill_anchor_columns(&s);
    for (size_t i = 0; i < s.size; i += ROWS) {
        for (size_t r = i; r < i + ROWS; r++)
            distances(system, s.x + r * LANES, s.size, i + ROWS, row_of(&s, r));
        activate(s.basis, ROWS * (i + ROWS) * LANES, row_of(&s, i), NULL);
        for (size_t j = 0; j < i; j += COLUMNS)
            factor_block(&s, i, j, false);
        for (size_t j = i; j < i + ROWS; j += COLUMNS)
            factor_block(&s, i, j, true);
        for (size_t r = i; r < i + ROWS; r += 2)
            sum -= vlog(entry(s.pivots, r) * entry(s.pivots, r + 1));
    }
    store(log_determinants, sum);
}

/* Replaces y by L^-1 y, and gives the square of its length. */
static vec forward(const struct patch_system *s, double *y) {
    vec energy = {0};
    for (size_t i = 0; i < s->size; i += ROWS) {
        const double *rows = row_of(s, i);
        vec sums[ROWS];
        UNROLLED (r, ROWS)
            sums[r] = entry(y, i + r);
        for (size_t k = 0; k < i; k++)
            UNROLLED (r, ROWS)
                sums[r] -= entry(rows, r * (i + ROWS) + k) * entry(y, k);
        UNROLLED (r, ROWS) {
            UNROLLED (k, r)
                sums[r] -= entry(rows, r * (i + ROWS) + i + k) * sums[k];
            set_entry(y, i + r, sums[r] *= entry(s->pivots, i + r));
            energy += sums[r] * sums[r];
        }
    }
    return energy;
}

static void backward(const struct patch_system *s, double *y) {
    for (size_t i = s->size; i > 0;) {
        i -= ROWS;
        const double *rows = row_of(s, i);
        vec found[ROWS];
        UNROLLED (up, ROWS) {
            size_t r = ROWS - 1 - up;
            found[r] = entry(y, i + r);
            UNROLLED (k, up)
                found[r] -= entry(rows, (r + 1 + k) * (i + ROWS) + i + r) * found[r + 1 + k];
            set_entry(y, i + r, found[r] *= entry(s->pivots, i + r));
        }
        for (size_t k = 0; k < i; k++) {
            vec rest = entry(y, k);
            UNROLLED (r, ROWS)
                rest -= entry(rows, r * (i + ROWS) + k) * found[r];
            set_entry(y, k, rest);
        }
    }
}

INLINE vec lane_dots(size_t size, const double *a, const double *b) {
    vec sums[2] = {0};
    for (size_t i = 0; i < size; i += 2)
        UNROLLED (k, 2)
            sums[k] += entry(a, i + k) * entry(b, i + k);
    return sums[0] + sums[1];
}

static void solve(const struct patch_system *s, double *y, double *energies, double *lengths,
                  double *at_anchors) {
    size_t size = s->size;
    store(energies, forward(s, y));
    backward(s, y);
    for (size_t a = 0; a < s->terms; a++)
        set_entry(y, a, entry(y, a) - lane_dots(size, s->lagrange + a * size * LANES, y));
    for (size_t a = 0; a < s->terms; a++)
        set_entry(at_anchors, a, lane_dots(size, s->columns + a * size * LANES, y));
    store(lengths, lane_dots(size, y, y));
    for (size_t i = 0; i < size; i++)
        set_entry(y, i, basis_sign(s->basis) * entry(y, i));
}

/* An entry is the squared length of a column of L^-1, which starts on the diagonal. */
static void held_diagonal(const struct patch_system *s, double *out) {
    size_t first = s->size - PATCH_HELD;
    vec inverse[PATCH_HELD][PATCH_HELD];
    for (size_t i = 0; i < PATCH_HELD; i++) {
        const double *row = row_of(s, first + i) + first * LANES;
        vec pivot = inverse[i][i] = entry(s->pivots, first + i);
        set_entry(out, i, pivot * pivot);
        for (size_t c = 0; c < i; c++) {
            vec sum = {0};
            for (size_t k = c; k < i; k++)
                sum -= entry(row, k) * inverse[k][c];
            inverse[i][c] = sum * pivot;
            set_entry(out, c, entry(out, c) + inverse[i][c] * inverse[i][c]);
        }
    }
}

/* The point is treated as one more row of the matrix, of which the variance is the last pivot. */
static void variance(const struct patch_system *s, const double *x, const double *g, double *out) {
    size_t size = s->size;
    double row[(PATCH_SIZE + TILE_PADDING) * LANES];
    distances(s, x, 1, size, row);
    for (size_t i = size; i < size + TILE_PADDING / LANES; i++) /* the point with itself */
        set_entry(row, i, splat(0));
    activate(s->basis, size * LANES + TILE_PADDING, row, NULL);
    vec own = basis_sign(s->basis) * entry(row, size) + load(s->ridges);
    vec halves[PATCH_TERMS];
    for (size_t a = 0; a < s->terms; a++) {
        halves[a] = half_entry(s, a, basis_sign(s->basis) * entry(row, a), g, 1);
        own -= 2 * entry(g, a) * halves[a];
    }
    for (size_t i = 0; i < size; i++) {
        vec value = basis_sign(s->basis) * entry(row, i);
        for (size_t a = 0; a < s->terms; a++)
            value -= entry(g, a) * entry(s->halves, a * size + i) +
                     halves[a] * entry(s->lagrange, a * size + i);
        set_entry(row, i, value);
    }
    store(out, vmax(load(s->ridges), own - forward(s, row)));
}

static void evaluate(const struct patch_point *p, size_t count, const double *weights,
                     double *values, double *gradients) {
    size_t size = p->size;
    size_t d = p->d;
    double steps[PATCH_INPUTS][PATCH_SIZE];
    double phi[PATCH_SIZE];
    double slopes[PATCH_SIZE];
    for (size_t a = 0; a < d; a++)
        for (size_t j = 0; j < size; j += LANES) {
            vec sites = {0};
            UNROLLED (lane, LANES)
                sites[lane] = p->sites[p->members[j + lane] * d + a];
            vec step = p->x[a] - sites;
            store(steps[a] + j, step);
            store(phi + j, (a ? load(phi + j) : splat(0)) + step * step * p->rate);
        }
    activate(p->basis, size, phi, gradients ? slopes : NULL);
    for (size_t o = 0; o < count; o++, weights += size + 1 + d) {
        values[o] = vsum(lane_dots(size / LANES, phi, weights)) + weights[size];
        for (size_t a = 0; a < d; a++)
            values[o] += weights[size + 1 + a] * (p->x[a] - p->sites[p->members[0] * d + a]);
        for (size_t a = 0; gradients && a < d; a++) {
            vec sum = {0};
            for (size_t j = 0; j < size; j += LANES)
                sum += load(weights + j) * load(slopes + j) * load(steps[a] + j);
            gradients[o * d + a] = 2 * p->rate * vsum(sum) + weights[size + 1 + a];
        }
    }
}

DEFINE_KERNELS(patch) = {LANES, factor, solve, held_diagonal, variance, evaluate};
