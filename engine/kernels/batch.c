#include "kernels/batch.h"

#include "kernels/single.h"

/* With the shuffles of sums_single, which keeps both halves where that adds them. */
INLINE void transpose_singles(singles v[SINGLES]) {
    _Pragma("GCC unroll 4") for (size_t done = 1; done < SINGLES; done *= 2) {
        singles next[SINGLES];
        UNROLLED (i, SINGLES / 2) {
            singles a = v[2 * i], b = v[2 * i + 1];
            next[i] =
                done < 4 ? SHUFFLE_SINGLES(a, b, EVEN_LANES) : SHUFFLE_SINGLES(a, b, EVEN_FOURS);
            next[SINGLES / 2 + i] =
                done < 4 ? SHUFFLE_SINGLES(a, b, ODD_LANES) : SHUFFLE_SINGLES(a, b, ODD_FOURS);
        }
        UNROLLED (i, SINGLES)
            v[i] = next[i];
    }
}

static void load_rows(const float *cells, size_t width, const uint32_t *listed, size_t rows,
                      size_t count, float *out) {
    typedef singles unaligned_singles __attribute__((aligned(sizeof(float))));
    for (size_t t = 0; t < rows; t += SINGLES)
        for (size_t first = 0; first < count; first += SINGLES) {
            singles v[SINGLES];
            UNROLLED (i, SINGLES)
                v[i] = *(const unaligned_singles *)(cells + listed[t + i] * width + first);
            transpose_singles(v);
            UNROLLED (i, SINGLES)
                if (first + i < count)
                    store_singles(out + (first + i) * BATCH_STRIDE + t, v[i]);
        }
}

/* table[k] in each lane. */
INLINE singles look_up(const float table[MOST_SEGMENTS], wholes k) {
#if defined __AVX512F__
    return _mm512_permutex2var_ps(load_singles(table), (__m512i)k, load_singles(table + SINGLES));
#elif defined __AVX2__
    singles part[4], odd = (singles)((k & 8) != 0), upper = (singles)(k > 15);
    UNROLLED (i, 4)
        part[i] = _mm256_permutevar8x32_ps(load_singles(table + i * SINGLES), (__m256i)k);
    return _mm256_blendv_ps(_mm256_blendv_ps(part[0], part[1], odd),
                            _mm256_blendv_ps(part[2], part[3], odd), upper);
#else
    return (singles){table[k[0]], table[k[1]], table[k[2]], table[k[3]]};
#endif
}

static void warp(const struct polyline *line, const struct polyline *curve, size_t rows,
                 const float *places, float *z, float *squares, float *sums) {
    for (size_t t = 0; t < rows; t += SINGLES) {
        wholes k = __builtin_convertvector(load_singles(places + t), wholes);
        singles part = load_singles(places + t) - __builtin_convertvector(k, singles);
        singles value = look_up(line->starts, k) + part * look_up(line->rises, k);
        singles height = look_up(curve->starts, k) + part * look_up(curve->rises, k);
        store_singles(z + t, value);
        store_singles(squares + t, value * value);
        store_singles(sums + t, load_singles(sums + t) + height);
    }
}

/* Inlined, its constants would take the registers of the sums. */
static __attribute__((noinline)) void exp_strips(size_t count, float *values) {
    for (size_t i = 0; i < count; i++, values += BATCH_STRIDE)
        UNROLLED (v, STRIP)
            store_singles(values + v * SINGLES, exp_single(load_singles(values + v * SINGLES)));
}

INLINE void finish_strip(enum finish finish, singles sum[STRIP], float *out) {
    UNROLLED (v, STRIP) {
        float *to = out + v * SINGLES;
        switch (finish) {
        case FINISH_ADD: store_singles(to, load_singles(to) + sum[v]); break;
        case FINISH_SCALE: store_singles(to, load_singles(to) * sum[v]); break;
        default: store_singles(to, sum[v]);
        }
    }
}

INLINE void combine_block(size_t m, size_t n, struct strided c, const float *x, enum finish finish,
                          float *out) {
    singles sum[BLOCK][STRIP];
    UNROLLED (i, m)
        UNROLLED (v, STRIP)
            sum[i][v] = splat_single(0);
    for (size_t j = 0; j < n; j++, c.cells += c.across, x += BATCH_STRIDE)
        UNROLLED (v, STRIP) {
            singles xj = (singles)held((vec)load_singles(x + v * SINGLES));
            UNROLLED (i, m)
                sum[i][v] += c.cells[i * c.down] * xj;
        }
    UNROLLED (i, m)
        finish_strip(finish, sum[i], out + i * BATCH_STRIDE);
    if (finish == FINISH_EXP)
        exp_strips(m, out);
}

static void combine(size_t m, size_t n, struct strided c, size_t rows, const float *x,
                    enum finish finish, float *out) {
    UNROLLED (each, FINISH_COUNT)
        for (size_t t = 0; t < rows && finish == each; t += STRIP * SINGLES)
            IN_BLOCKS(i, height, m, BLOCK,
                      combine_block(height, n,
                                    (struct strided){c.cells + i * c.down, c.down, c.across}, x + t,
                                    (enum finish)each, out + i * BATCH_STRIDE + t));
}

/* Each product ends in a sum across the lanes. */
static void gram_of_few(size_t m, size_t n, size_t rows, const float *a, const float *b, float *out,
                        size_t stride) {
    for (size_t j = 0; j < n; j += SINGLES, b += SINGLES * BATCH_STRIDE)
        for (size_t i = 0; i < m; i++) {
            singles sum[SINGLES];
            UNROLLED (k, SINGLES)
                sum[k] = splat_single(0);
            for (size_t t = 0; t < rows; t += SINGLES) {
                singles ai = load_singles(a + i * BATCH_STRIDE + t);
                UNROLLED (k, SINGLES)
                    sum[k] += ai * load_singles(b + k * BATCH_STRIDE + t);
            }
            store_singles(out + i * stride + j, sums_single(sum));
        }
}

/* GRAM_BLOCK x GRAM_VECTORS accumulators, and their operands, fit in the registers. */
enum { GRAM_VECTORS = 2, GRAM_BLOCK = 2 * BLOCK };

INLINE void gram_block(size_t m, size_t vectors, size_t rows, const float *a,
                       singles b[][GRAM_VECTORS], float *out, size_t stride) {
    singles sum[GRAM_BLOCK][GRAM_VECTORS];
    UNROLLED (i, m)
        UNROLLED (v, vectors)
            sum[i][v] = splat_single(0);
    for (size_t t = 0; t < rows; t++)
        UNROLLED (i, m)
            UNROLLED (v, vectors)
                sum[i][v] += a[i * BATCH_STRIDE + t] * b[t][v];
    UNROLLED (i, m)
        UNROLLED (v, vectors)
            store_singles(out + i * stride + v * SINGLES, sum[i][v]);
}

/* With the columns of b in the lanes, no such sums are needed. */
INLINE void gram_band(size_t m, size_t vectors, size_t rows, const float *a, const float *b,
                      float *out, size_t stride) {
    singles by_row[BATCH_ROWS][GRAM_VECTORS];
    for (size_t v = 0; v < vectors; v++, b += SINGLES * BATCH_STRIDE)
        for (size_t t = 0; t < rows; t += SINGLES) {
            singles square[SINGLES];
            UNROLLED (k, SINGLES)
                square[k] = load_singles(b + k * BATCH_STRIDE + t);
            transpose_singles(square);
            UNROLLED (k, SINGLES)
                by_row[t + k][v] = square[k];
        }
    IN_BLOCKS(
        i, height, m, GRAM_BLOCK,
        gram_block(height, vectors, rows, a + i * BATCH_STRIDE, by_row, out + i * stride, stride));
}

static void gram(size_t m, size_t n, size_t rows, const float *a, const float *b, float *out,
                 size_t stride) {
    enum { WORTH_TRANSPOSING = 12 };
    if (m < WORTH_TRANSPOSING)
        gram_of_few(m, n, rows, a, b, out, stride);
    else
        IN_BLOCKS(v, vectors, n / SINGLES, GRAM_VECTORS,
                  gram_band(m, vectors, rows, a, b + v * SINGLES * BATCH_STRIDE, out + v * SINGLES,
                            stride));
}

static void softmax(size_t count, size_t rows, float *values) {
    float *end = values + count * BATCH_STRIDE;
    for (float *first = values; first < values + rows; first += SINGLES) {
        singles top = load_singles(first);
        singles sum = {0};
        for (float *cell = first; cell < end; cell += BATCH_STRIDE)
            top = max_single(top, load_singles(cell));
        for (float *cell = first; cell < end; cell += BATCH_STRIDE) {
            store_singles(cell, exp_single(load_singles(cell) - top));
            sum += load_singles(cell);
        }
        singles share = 1 / sum;
        for (float *cell = first; cell < end; cell += BATCH_STRIDE)
            store_singles(cell, load_singles(cell) * share);
    }
}

static void scaled_exp(size_t count, const float *factors, const float *logs, float shift,
                       float *out) {
    for (size_t i = 0; i < count; i += SINGLES)
        store_singles(out + i,
                      load_singles(factors + i) * exp_single(load_singles(logs + i) + shift));
}

static void expand(const struct exponents *e, float *coefficients) {
    size_t units = e->units;
    for (size_t j = 0; j < units; j += SINGLES) {
        singles constant = {0};
        for (size_t a = 0, i = j; a < e->d; a++, i += units) {
            singles center = load_singles(e->centers + i);
            singles square = load_singles(e->scales + i) * load_singles(e->scales + i);
            singles linear = 2 * square * center;
            constant -= square * center * center;
            if (a < e->curved) {
                store_singles(coefficients + i, -square);
            } else {
                linear -= square * (e->low[a] + e->high[a]);
                constant += square * (e->low[a] * e->high[a]);
            }
            store_singles(coefficients + e->curved * units + i, linear);
        }
        store_singles(coefficients + (e->curved + e->d) * units + j, constant);
    }
}

static void contract(const struct exponents *e, const float *by_coefficients, float *by_centers,
                     float *by_scales) {
    size_t units = e->units;
    for (size_t a = 0, i = 0; a < e->d; a++)
        for (size_t j = 0; j < units; j += SINGLES, i += SINGLES) {
            singles center = load_singles(e->centers + i), scale = load_singles(e->scales + i);
            singles zeroth = load_singles(by_coefficients + (e->curved + e->d) * units + j);
            singles first = load_singles(by_coefficients + e->curved * units + i);
            singles second = (e->low[a] + e->high[a]) * first - e->low[a] * e->high[a] * zeroth;
            if (a < e->curved)
                second = load_singles(by_coefficients + i);
            singles central = first - center * zeroth;
            store_singles(by_centers + i, 2 * scale * scale * central);
            store_singles(by_scales + i, 2 * scale * (center * (first + central) - second));
        }
}

static void adam(const struct adam *adam, struct adam_step step) {
    const float NEGLIGIBLE_SQUARE = 1e-6F; /* of a gradient summed over a batch */
    struct adam a = *adam;
    for (size_t i = 0; i < a.count; i += SINGLES) {
        singles value = load_singles(a.values + i), average = load_singles(a.averages + i);
        singles mean = load_singles(a.means + i), square = load_singles(a.squares + i);
        singles gradient = load_singles(a.gradient + i) + load_singles(a.penalties + i) * value;
        mean += (1 - step.momentum) * (gradient - mean);
        square += (1 - step.memory) * (gradient * gradient + NEGLIGIBLE_SQUARE - square);
        value -=
            step.rate * load_singles(a.rates + i) * mean / sqrt_single(square + NEGLIGIBLE_SQUARE);
        store_singles(a.means + i, mean);
        store_singles(a.squares + i, square);
        store_singles(a.values + i, value);
        store_singles(a.averages + i, average + step.averaging * (value - average));
    }
}

DEFINE_KERNELS(batch) = {load_rows,  warp,   combine,  gram, softmax,
                         scaled_exp, expand, contract, adam};
