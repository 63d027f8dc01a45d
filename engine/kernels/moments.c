#include "kernels/moments.h"

#include "kernels/precision.h"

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

static void diagonal_moments(size_t d, const double *mean, size_t rows, const double *x,
                             const double *r, double *first, double *second) {
    size_t a = 0;
    for (; a + STRIP <= d; a += STRIP)
        diagonal_block(STRIP, mean + a, rows, x + a * TILE_STRIDE, r, first + a, second + a);
    for (; a + 2 <= d; a += 2)
        diagonal_block(2, mean + a, rows, x + a * TILE_STRIDE, r, first + a, second + a);
    if (a < d)
        diagonal_block(1, mean + a, rows, x + a * TILE_STRIDE, r, first + a, second + a);
}

INLINE void fixed_moments(size_t d, const double *mean, size_t rows, const double *x,
                          const double *r, double *first, double *second) {
    enum { MOST = 24 }; /* d + d (d + 1) / 2, in whole vectors */
    vec sum[MOST];
    UNROLLED (i, MOST)
        sum[i] = splat(0);
    for (size_t t = 0; t < rows; t += LANES) {
        vec z[FEW_INPUTS];
        UNROLLED (a, d) {
            z[a] = load(x + a * TILE_STRIDE + t) - mean[a];
            vec weighted = load(r + t) * z[a];
            sum[a] += weighted;
            UNROLLED (b, a + 1)
                sum[d + a * (a + 1) / 2 + b] += weighted * z[b];
        }
    }
    double totals[MOST];
    sum_each(whole_vectors(d + d * (d + 1) / 2), sum, totals);
    UNROLLED (a, d) {
        first[a] += totals[a];
        UNROLLED (b, a + 1)
            second[a * MAX_LANES + b] += totals[d + a * (a + 1) / 2 + b];
    }
}

static void few_moments(size_t d, const double *mean, size_t rows, const double *x, const double *r,
                        double *first, double *second) {
    UNROLLED (i, FEW_INPUTS)
        if (d == i + 1)
            fixed_moments(i + 1, mean, rows, x, r, first, second);
}

/* Lists the rows whose responsibility counts, without a branch that would mispredict. */
INLINE size_t rows_above(size_t rows, const double *r, double negligible, uint32_t *list,
                         double *kept) {
    size_t count = 0;
#ifdef __AVX512F__
    __m256i index = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    for (size_t t = 0; t < rows; t += LANES) {
        unsigned above = lanes_above(load(r + t), splat(negligible));
        _mm256_storeu_si256((void *)(list + count),
                            _mm256_maskz_compress_epi32((__mmask8)above, index));
        store(kept + count, _mm512_maskz_compress_pd((__mmask8)above, load(r + t)));
        count += (size_t)__builtin_popcount(above);
        index = _mm256_add_epi32(index, _mm256_set1_epi32(LANES));
    }
#else
    for (size_t t = 0; t < rows; t++) {
        list[count] = (uint32_t)t;
        kept[count] = r[t];
        count += r[t] > negligible;
    }
#endif
    store(kept + count, splat(0));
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

/* The rows go through in batches that fit the nearest cache, each scaled by the root of its r.
 */
static double full_moments(size_t width, const double *mean, size_t rows, const double *x,
                           const double *r, double negligible, double *first, double *second,
                           double *z) {
    uint32_t list[TILE_ROWS + MAX_LANES];
    double roots[TILE_ROWS + MAX_LANES];
    size_t listed = rows_above(rows, r, negligible, list, roots);
    vec count = {0};
    for (size_t i = 0; i < listed; i += LANES) {
        count += load(roots + i);
        store(roots + i, vsqrt(load(roots + i)));
    }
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
    return vsum(count);
}

/* BLOCK products of two columns each. */
struct terms {
    const double *left[BLOCK], *right[BLOCK];
};

enum { RAW_BLOCK = BLOCK * RAW_GROUP };

/* Adds the lanes of each vector to a number of `sums`. */
INLINE void add_totals(bool single, const either v[RAW_BLOCK], double *sums) {
    UNROLLED (group, RAW_BLOCK / LANES) {
        vec doubles[LANES];
        singles floats[SINGLES];
        UNROLLED (i, LANES)
            doubles[i] = v[group * LANES + i].doubles;
        UNROLLED (i, SINGLES)
            floats[i] = v[(group / 2 * SINGLES + i) % RAW_BLOCK].floats;
        vec totals = single ? widened(sums_single(floats), group % 2) : vsums(doubles);
        store(sums + group * LANES, load(sums + group * LANES) + totals);
    }
}

/* Given `terms`, it makes their products, and leaves them for the next groups of components. */
INLINE void raw_block(bool single, const struct terms *terms, size_t count, size_t length,
                      const double *r, double *products, double *sums) {
    either sum[RAW_BLOCK];
    UNROLLED (i, RAW_BLOCK)
        sum[i] = either_splat(0);
    size_t t = 0;
    do {
        either product[BLOCK];
        UNROLLED (i, BLOCK) {
            double *cell = products + i * TILE_STRIDE + t;
            product[i] =
                terms ? times(either_load(terms->left[i] + t), either_load(terms->right[i] + t))
                      : either_load(cell);
            if (terms)
                either_store(single, cell, product[i]);
        }
        UNROLLED (j, count) {
            either rj = either_load(r + j * TILE_STRIDE + t);
            UNROLLED (i, BLOCK)
                sum[i * RAW_GROUP + j] = times_plus(product[i], rj, sum[i * RAW_GROUP + j]);
        }
    } while ((t += LANES) < length);
    add_totals(single, sum, sums);
}

INLINE void raw_band(bool single, const struct terms *terms, size_t k, size_t length,
                     const double *r, double *products, double *sums, size_t stride) {
    size_t j = 0;
    if (k >= RAW_GROUP) {
        raw_block(single, terms, RAW_GROUP, length, r, products, sums);
        j = RAW_GROUP;
    }
    for (; j + RAW_GROUP <= k; j += RAW_GROUP)
        raw_block(single, NULL, RAW_GROUP, length, r + j * TILE_STRIDE, products,
                  sums + j * stride);
    UNROLLED (rest, RAW_GROUP)
        if (rest > 0 && k - j == rest)
            raw_block(single, terms, rest, length, r + j * TILE_STRIDE, products,
                      sums + j * stride);
}

INLINE void raw_moments_in(bool single, size_t k, size_t d, bool diagonal, size_t rows,
                           const double *x, const double *r, double *sums, double *work) {
    size_t length = column_length(single, rows);
    size_t stride = raw_stride(d, diagonal);
    double *ones = work + BLOCK * TILE_STRIDE;
    for (size_t t = 0; t < length; t += LANES)
        either_store(single, ones + t, either_splat(1));
    for (size_t a = 0, b = 0; a < d; sums += RAW_BLOCK) {
        struct terms terms;
        UNROLLED (i, BLOCK) { /* b = a + 1 stands for the ones */
            terms.left[i] = a < d ? x + a * TILE_STRIDE : ones;
            terms.right[i] = a < d && b <= a ? x + b * TILE_STRIDE : ones;
            if (b++ > a)
                a++, b = diagonal ? a : 0;
        }
        raw_band(single, &terms, k, length, r, work, sums, stride);
    }
}

static void raw_moments(bool single, size_t k, size_t d, bool diagonal, size_t rows,
                        const double *x, const double *r, double *sums, double *work) {
    if (single)
        raw_moments_in(true, k, d, diagonal, rows, x, r, sums, work);
    else
        raw_moments_in(false, k, d, diagonal, rows, x, r, sums, work);
}

DEFINE_KERNELS(moments) = {diagonal_moments, few_moments, full_moments, raw_moments};
