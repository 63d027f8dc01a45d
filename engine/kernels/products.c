#include "kernels/products.h"

#include "kernels/precision.h"

INLINE void add_products(size_t m, size_t n, const double *c, size_t stride, const double *x,
                         vec sum[BLOCK][STRIP]) {
    for (size_t j = 0; j < n; j++)
        UNROLLED (v, STRIP) {
            vec xj = load_once(x + j * TILE_STRIDE + v * LANES);
            UNROLLED (i, m)
                sum[i][v] += c[i * stride + j] * xj;
        }
}

INLINE void combine_block(size_t m, size_t n, const double *c, size_t stride, const double *x,
                          bool add, double *out) {
    vec sum[BLOCK][STRIP];
    UNROLLED (i, m)
        UNROLLED (v, STRIP)
            sum[i][v] = add ? load(out + i * TILE_STRIDE + v * LANES) : splat(0);
    add_products(m, n, c, stride, x, sum);
    UNROLLED (i, m)
        UNROLLED (v, STRIP)
            store(out + i * TILE_STRIDE + v * LANES, sum[i][v]);
}

static void combine(size_t m, size_t n, const double *c, size_t stride, size_t rows,
                    const double *x, bool add, double *out) {
    for (size_t t = 0; t < rows; t += STRIP_ROWS)
        IN_BLOCKS(i, height, m, BLOCK,
                  combine_block(height, n, c + i * stride, stride, x + t, add,
                                out + i * TILE_STRIDE + t));
}

/* m x STRIP products, of which the first `n` columns exist. */
INLINE void gram_block(size_t m, size_t n, size_t rows, const double *a, const double *b, double *c,
                       size_t stride) {
    vec sum[BLOCK * STRIP];
    const double *column[STRIP];
    UNROLLED (j, BLOCK * STRIP)
        sum[j] = splat(0);
    UNROLLED (j, STRIP)
        column[j] = b + (j < n ? j : 0) * TILE_STRIDE;
    for (size_t t = 0; t < rows; t += LANES)
        UNROLLED (j, STRIP) {
            vec bj = load_once(column[j] + t);
            UNROLLED (i, m)
                sum[i * STRIP + j] += load(a + i * TILE_STRIDE + t) * bj;
        }
    double totals[BLOCK * STRIP];
    UNROLLED (group, whole_vectors(m * STRIP) / LANES)
        store(totals + group * LANES, vsums(sum + group * LANES));
    UNROLLED (i, m)
        UNROLLED (j, STRIP)
            if (j < n)
                c[i * stride + j] += totals[i * STRIP + j];
}

INLINE void gram_band(size_t m, size_t n, size_t rows, const double *a, const double *b, double *c,
                      size_t stride) {
    size_t j = 0;
    for (; j + STRIP <= n; j += STRIP)
        gram_block(m, STRIP, rows, a, b + j * TILE_STRIDE, c + j, stride);
    if (j < n)
        gram_block(m, n - j, rows, a, b + j * TILE_STRIDE, c + j, stride);
}

static void gram(size_t m, size_t n, size_t rows, const double *a, const double *b, bool lower,
                 double *c, size_t stride) {
    IN_BLOCKS(i, height, m, BLOCK,
              gram_band(height, lower && i + height < n ? i + height : n, rows, a + i * TILE_STRIDE,
                        b, c + i * stride, stride));
}

/* For the strip at place t, from centre `first` on. */
INLINE void distance_block(bool single, size_t first, size_t count, size_t d, const void *scales,
                           const void *offsets, size_t t, const double *x, double *out) {
    either sum[BLOCK][STRIP];
    UNROLLED (j, count)
        UNROLLED (v, STRIP)
            sum[j][v] = either_splat(0);
    for (size_t a = 0; a < d; a++)
        UNROLLED (v, STRIP) {
            either xa = either_load(x + a * TILE_STRIDE + t + v * LANES);
            UNROLLED (j, count) {
                size_t cell = (first + j) * d + a;
                either z = times_plus(xa, either_entry(single, scales, cell),
                                      negated(either_entry(single, offsets, cell)));
                sum[j][v] = times_plus(z, z, sum[j][v]);
            }
        }
    UNROLLED (j, count)
        UNROLLED (v, STRIP)
            store_doubles(single, out + (first + j) * TILE_STRIDE, t + v * LANES, sum[j][v]);
}

static void distances(size_t count, size_t d, const double *scales, const double *offsets,
                      size_t rows, const double *x, double *out) {
    for (size_t t = 0; t < rows; t += STRIP_ROWS)
        IN_BLOCKS(j, size, count, EVEN_BLOCK,
                  distance_block(false, j, size, d, scales, offsets, t, x, out));
}

static void narrow_distances(size_t d, const float *scales, const float *offsets, size_t rows,
                             const double *x, double *out) {
    for (size_t t = 0; t < column_length(true, rows); t += STRIP_ROWS)
        distance_block(true, 0, 1, d, scales, offsets, t, x, out);
}

enum { INPUTS_AT_ONCE = 96 }; /* a strip of which stays in the nearest cache */

/* Adds the terms of inputs `from` to `end` - 1. With `clamp`, a sum that rounds below 0 becomes 0.
 */
INLINE void expanded_block(size_t first, size_t count, size_t from, size_t end, size_t d,
                           const struct expansion *terms, const double *squares, const double *x,
                           bool clamp, size_t stride, double *out) {
    vec q[BLOCK][STRIP];
    UNROLLED (j, count)
        UNROLLED (v, STRIP)
            q[j][v] = from > 0 ? load(out + j * stride + v * LANES)
                               : terms->factors[first + j] * load(squares + v * LANES) +
                                     terms->constants[first + j];
    add_products(count, end - from, terms->linear + first * d + from, d, x + from * TILE_STRIDE, q);
    UNROLLED (j, count)
        UNROLLED (v, STRIP)
            store(out + j * stride + v * LANES, clamp ? vmax(splat(0), q[j][v]) : q[j][v]);
}

/* Fills a strip of `count` columns that lie `stride` apart. */
INLINE void expanded_strip(size_t first, size_t count, size_t d, const struct expansion *terms,
                           const double *squares, const double *x, bool clamp, size_t stride,
                           double *out) {
    size_t end = (d - 1) % INPUTS_AT_ONCE + 1;
    IN_BLOCKS(j, size, count, BLOCK,
              expanded_block(first + j, size, 0, end, d, terms, squares, x, clamp && end == d,
                             stride, out + j * stride));
    for (end += INPUTS_AT_ONCE; end <= d; end += INPUTS_AT_ONCE)
        IN_BLOCKS(j, size, count, BLOCK,
                  expanded_block(first + j, size, end - INPUTS_AT_ONCE, end, d, terms, squares, x,
                                 clamp && end == d, stride, out + j * stride));
}

static void sum_squares(size_t d, const double *scales, size_t rows, const double *x, double *out) {
    for (size_t t = 0; t < rows; t += STRIP_ROWS) {
        vec sum[STRIP] = {0};
        for (size_t a = 0; a < d; a++)
            UNROLLED (v, STRIP) {
                vec scaled = scales[a] * load(x + a * TILE_STRIDE + t + v * LANES);
                sum[v] += scaled * scaled;
            }
        UNROLLED (v, STRIP)
            store(out + t + v * LANES, sum[v]);
    }
}

static void expanded_distances(size_t first, size_t count, size_t d, const struct expansion *terms,
                               size_t rows, const double *x, double *out) {
    double squares[TILE_ROWS];
    sum_squares(d, terms->scales, rows, x, squares);
    for (size_t t = 0; t < rows; t += STRIP_ROWS)
        expanded_strip(first, count, d, terms, squares + t, x + t, true, TILE_STRIDE, out + t);
}

enum { RUN = 24 }; /* units whose exponents wait in the nearest cache */

/* Inlined, its constants would take the registers of the sums. */
static __attribute__((noinline)) void add_powers(size_t count, vec q[][STRIP],
                                                 const double *weights, double *out) {
    vec sum[STRIP];
    UNROLLED (v, STRIP)
        sum[v] = load(out + v * LANES);
    for (size_t j = 0; j < count; j++) {
        vec power[STRIP];
        UNROLLED (v, STRIP)
            power[v] = q[j][v];
        exp2_each(STRIP, power);
        UNROLLED (v, STRIP)
            sum[v] += weights[j] * power[v];
    }
    UNROLLED (v, STRIP)
        store(out + v * LANES, sum[v]);
}

static void add_gaussians(size_t count, size_t d, const struct expansion *terms,
                          const double *weights, size_t rows, const double *x, double *out) {
    double squares[TILE_ROWS];
    sum_squares(d, terms->scales, rows, x, squares);
    for (size_t first = 0; first < count; first += RUN)
        for (size_t t = 0; t < rows; t += STRIP_ROWS) {
            size_t run = count - first < RUN ? count - first : RUN;
            vec q[RUN][STRIP];
            expanded_strip(first, run, d, terms, squares + t, x + t, false, STRIP_ROWS,
                           (double *)q);
            add_powers(run, q, weights + first, out + t);
        }
}

static void weigh(size_t count, size_t rows, const double *w, const double *x, double *out) {
    for (size_t j = 0; j < count; j++)
        for (size_t t = 0; t < rows; t += LANES)
            store(out + j * TILE_STRIDE + t, load(w + t) * load(x + j * TILE_STRIDE + t));
}

DEFINE_KERNELS(products) = {combine,       gram, distances, narrow_distances, expanded_distances,
                            add_gaussians, weigh};
