#include "kernels/gaussian.h"

#include "kernels/vector.h"

/* Adds the squares of `height` entries of F x - offset, from entry `top` on. */
INLINE void add_squares(size_t top, size_t height, size_t d, const double *factor,
                        const double *offset, const double *x, vec q[STRIP]) {
    vec y[BLOCK][STRIP];
    UNROLLED (i, height)
        UNROLLED (v, STRIP)
            y[i][v] = splat(-offset[top + i]);
    for (size_t a = 0; a < top; a++)
        UNROLLED (v, STRIP) {
            vec xa = load_once(x + a * TILE_STRIDE + v * LANES);
            UNROLLED (i, height)
                y[i][v] += factor[(top + i) * d + a] * xa;
        }
    UNROLLED (a, height)
        UNROLLED (v, STRIP) {
            vec xa = load_once(x + (top + a) * TILE_STRIDE + v * LANES);
            UNROLLED (i, height)
                if (i >= a)
                    y[i][v] += factor[(top + i) * d + top + a] * xa;
            q[v] += y[a][v] * y[a][v];
        }
}

static void mahalanobis(size_t d, const double *factor, const double *offset, size_t rows,
                        const double *x, double *out) {
    for (size_t t = 0; t < rows; t += STRIP_ROWS) {
        vec q[STRIP] = {0};
        UNROLLED (odd, BLOCK)
            if (odd > 0 && d % BLOCK == odd)
                add_squares(0, odd, d, factor, offset, x + t, q);
        for (size_t top = d % BLOCK; top < d; top += BLOCK)
            add_squares(top, BLOCK, d, factor, offset, x + t, q);
        UNROLLED (v, STRIP)
            store(out + t + v * LANES, q[v]);
    }
}

INLINE void softmax_strip(size_t k, const double *peaks, const double *w, double *q,
                          double *log_density, double *entropy) {
    vec top[STRIP];
    vec sum[STRIP] = {0};
    vec moment[STRIP] = {0};
    UNROLLED (v, STRIP)
        top[v] = splat(-INFINITY);
    for (size_t j = 0; j < k; j++)
        UNROLLED (v, STRIP) {
            double *cell = q + j * TILE_STRIDE + v * LANES;
            /* In bits. The bound keeps a row whose distances overflow from giving NaN. */
            vec l = vmax(peaks[j] * M_LOG2E - load(cell) * (M_LOG2E / 2), splat(-1e300));
            store(cell, l);
            top[v] = vmax(top[v], l);
        }
    for (double *cells = q; cells < q + k * TILE_STRIDE; cells += TILE_STRIDE) {
        vec e[STRIP];
        UNROLLED (v, STRIP)
            e[v] = load(cells + v * LANES) - top[v];
        exp2_each(STRIP, e);
        UNROLLED (v, STRIP) {
            sum[v] += e[v];
            moment[v] += e[v] * (load(cells + v * LANES) - top[v]);
            store(cells + v * LANES, e[v]);
        }
    }
    UNROLLED (v, STRIP) {
        vec log_sum = vlog(sum[v]);
        vec share = 1 / sum[v];
        store(log_density + v * LANES, top[v] * M_LN2 + log_sum);
        store(entropy + v * LANES, log_sum - moment[v] * share * M_LN2);
        sum[v] = w ? share * load(w + v * LANES) : share;
    }
    for (size_t j = 0; j < k; j++)
        UNROLLED (v, STRIP) {
            double *cell = q + j * TILE_STRIDE + v * LANES;
            store(cell, load(cell) * sum[v]);
        }
}

static void softmax(size_t k, const double *peaks, size_t rows, const double *w, double *q,
                    double *log_density, double *entropy) {
    for (size_t t = 0; t < rows; t += STRIP_ROWS)
        softmax_strip(k, peaks, w ? w + t : NULL, q + t, log_density + t, entropy + t);
}

static void best(size_t k, const double *offsets, double slope, size_t rows, const double *q,
                 double *index, double *value) {
    for (size_t t = 0; t < rows; t += STRIP_ROWS) {
        vec top[STRIP];
        vec where[STRIP] = {0};
        vec label = {0};
        UNROLLED (v, STRIP)
            top[v] = splat(-INFINITY);
        for (size_t j = 0; j < k; j++, label += 1)
            UNROLLED (v, STRIP) {
                vec l = offsets[j] + slope * load(q + j * TILE_STRIDE + t + v * LANES);
                where[v] = vselect(l > top[v], label, where[v]);
                top[v] = vmax(l, top[v]);
            }
        UNROLLED (v, STRIP) {
            store(index + t + v * LANES, where[v]);
            store(value + t + v * LANES, top[v]);
        }
    }
}

/* Adds the lanes of each of `count` vectors, a multiple of LANES, to a number of `totals`. */
INLINE void sum_each(size_t count, vec *v, double *totals) {
    UNROLLED (group, count / LANES)
        store(totals + group * LANES, vsums(v + group * LANES));
}

INLINE void diagonal_block(size_t height, const double *mean, size_t rows, const double *x,
                           const double *r, double *first, double *second) {
    vec sum[2 * STRIP];
    UNROLLED (i, 2 * STRIP)
        sum[i] = splat(0);
    for (size_t t = 0; t < rows; t += LANES)
        UNROLLED (a, height) {
            vec z = load(x + a * TILE_STRIDE + t) - mean[a];
            vec weighted = load(r + t) * z;
            sum[a] += weighted;
            sum[STRIP + a] += weighted * z;
        }
    double totals[2 * STRIP];
    sum_each(2 * STRIP, sum, totals);
    UNROLLED (a, height) {
        first[a] += totals[a];
        second[a] += totals[STRIP + a];
    }
}

static double total(size_t rows, const double *r) {
    vec sum[STRIP] = {0};
    for (size_t t = 0; t < rows; t += STRIP_ROWS)
        UNROLLED (v, STRIP)
            sum[v] += load(r + t + v * LANES);
    return vsum((sum[0] + sum[1]) + (sum[2] + sum[3]));
}

static void diagonal_moments(size_t d, const double *mean, size_t rows, const double *x,
                             const double *r, double *count, double *first, double *second) {
    *count += total(rows, r);
    size_t a = 0;
    for (; a + STRIP <= d; a += STRIP)
        diagonal_block(STRIP, mean + a, rows, x + a * TILE_STRIDE, r, first + a, second + a);
    for (; a + 2 <= d; a += 2)
        diagonal_block(2, mean + a, rows, x + a * TILE_STRIDE, r, first + a, second + a);
    if (a < d)
        diagonal_block(1, mean + a, rows, x + a * TILE_STRIDE, r, first + a, second + a);
}

INLINE void fixed_moments(size_t d, const double *mean, size_t rows, const double *x,
                          const double *r, double *count, double *first, double *second) {
    enum { MOST = 24 }; /* 1 + d + d (d + 1) / 2, in whole vectors */
    vec sum[MOST];
    UNROLLED (i, MOST)
        sum[i] = splat(0);
    for (size_t t = 0; t < rows; t += LANES) {
        vec z[FEW_INPUTS];
        sum[0] += load(r + t);
        UNROLLED (a, d) {
            z[a] = load(x + a * TILE_STRIDE + t) - mean[a];
            vec weighted = load(r + t) * z[a];
            sum[1 + a] += weighted;
            UNROLLED (b, a + 1)
                sum[1 + d + a * (a + 1) / 2 + b] += weighted * z[b];
        }
    }
    double totals[MOST];
    sum_each(whole_vectors(1 + d + d * (d + 1) / 2), sum, totals);
    *count += totals[0];
    UNROLLED (a, d) {
        first[a] += totals[1 + a];
        UNROLLED (b, a + 1)
            second[a * MAX_LANES + b] += totals[1 + d + a * (a + 1) / 2 + b];
    }
}

static void few_moments(size_t d, const double *mean, size_t rows, const double *x, const double *r,
                        double *count, double *first, double *second) {
    UNROLLED (i, FEW_INPUTS)
        if (d == i + 1)
            fixed_moments(i + 1, mean, rows, x, r, count, first, second);
}

/* Lists the rows whose share counts, without a branch that would mispredict. */
INLINE size_t rows_above(size_t rows, const double *r, double negligible, uint32_t *list,
                         double *shares) {
    size_t count = 0;
#ifdef __AVX512F__
    __m256i index = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    for (size_t t = 0; t < rows; t += LANES) {
        unsigned above = lanes_above(load(r + t), splat(negligible));
        _mm256_storeu_si256((void *)(list + count),
                            _mm256_maskz_compress_epi32((__mmask8)above, index));
        store(shares + count, _mm512_maskz_compress_pd((__mmask8)above, load(r + t)));
        count += (size_t)__builtin_popcount(above);
        index = _mm256_add_epi32(index, _mm256_set1_epi32(LANES));
    }
#else
    for (size_t t = 0; t < rows; t++) {
        list[count] = (uint32_t)t;
        shares[count] = r[t];
        count += r[t] > negligible;
    }
#endif
    store(shares + count, splat(0));
    return count;
}

enum { OUTER_HEIGHT = LANES > 4 ? LANES : 4, OUTER_WIDTH = 3 };

/* second += z'z, over OUTER_HEIGHT rows from `a` and `vectors` vectors of columns from `b`. */
INLINE void outer_block(size_t a, size_t b, size_t vectors, size_t count, size_t width,
                        const double *z, double *second) {
    vec sum[OUTER_HEIGHT][OUTER_WIDTH];
    UNROLLED (i, OUTER_HEIGHT)
        UNROLLED (v, vectors)
            sum[i][v] = load(second + (a + i) * width + b + v * LANES);
    for (const double *row = z; count-- > 0; row += batch_stride(width)) {
        vec right[OUTER_WIDTH];
        UNROLLED (v, vectors)
            right[v] = load_once(row + b + v * LANES);
        UNROLLED (i, OUTER_HEIGHT)
            UNROLLED (v, vectors)
                sum[i][v] += row[a + i] * right[v];
    }
    UNROLLED (i, OUTER_HEIGHT)
        UNROLLED (v, vectors)
            store(second + (a + i) * width + b + v * LANES, sum[i][v]);
}

static void add_outer_products(size_t count, size_t width, const double *z, double *second) {
    for (size_t a = 0; a < width; a += OUTER_HEIGHT)
        IN_BLOCKS(b, vectors, (a + OUTER_HEIGHT) / LANES, OUTER_WIDTH,
                  outer_block(a, b * LANES, vectors, count, width, z, second));
}

/* The rows go through in batches that fit the nearest cache, each scaled by the root of its share.
 */
static void full_moments(size_t width, const double *mean, size_t rows, const double *x,
                         const double *r, double negligible, double *count, double *first,
                         double *second, double *z) {
    uint32_t list[TILE_ROWS + MAX_LANES];
    double roots[TILE_ROWS + MAX_LANES];
    size_t listed = rows_above(rows, r, negligible, list, roots);
    if (listed == 0)
        return;
    *count += total(rows, r);
    for (size_t i = 0; i < listed; i += LANES)
        store(roots + i, vsqrt(load(roots + i)));
    for (size_t start = 0; start < listed; start += MOMENT_BATCH) {
        size_t batch = listed - start < MOMENT_BATCH ? listed - start : MOMENT_BATCH;
        for (size_t a = 0; a < width; a += LANES) {
            vec centre = load(mean + a);
            vec sum = {0};
            for (size_t i = 0; i < batch; i++) {
                vec scaled = roots[start + i] * (load(x + list[start + i] * width + a) - centre);
                store(z + i * batch_stride(width) + a, scaled);
                sum += roots[start + i] * scaled;
            }
            store(first + a, load(first + a) + sum);
        }
        add_outer_products(batch, width, z, second);
    }
}

DEFINE_KERNELS(gaussian) = {mahalanobis,      softmax,     best,        total,
                            diagonal_moments, few_moments, full_moments};
