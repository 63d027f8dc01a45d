#include "kernels/gaussian.h"

#include "kernels/precision.h"

#include <string.h>

/* Products of three such numbers neither overflow nor become slow subnormals. */
#define LEAST_NARROW 1e-12F
#define GREATEST_NARROW 1e8F

static bool narrow(size_t count, size_t rows, const double *x, double *out) {
    wholes flaws = {0};
    for (size_t j = 0; j < count; j++, x += TILE_STRIDE, out += TILE_STRIDE) {
        for (size_t t = 0; t < rows; t += SINGLES) {
            singles v = narrowed(load(x + t), load(x + t + LANES));
            wholes size = (wholes)v & INT32_MAX; /* NaN is the greatest */
            flaws |= size > (wholes)splat_single(GREATEST_NARROW);
            store_singles((float *)out + t,
                          (singles)((wholes)v & (size > (wholes)splat_single(LEAST_NARROW))));
        }
        if (rows % NARROW_PADDING)
            memset(out + rows / 2, 0, TILE_PADDING * sizeof(float));
    }
    return vsum(vselect((mask)flaws != 0, splat(1), splat(0))) == 0;
}

/* Adds the squares of `height` entries of F x - offset, from entry `top` on. */
INLINE void add_squares(bool single, size_t top, size_t height, size_t d, const void *factor,
                        const void *offset, const double *x, either q[STRIP]) {
    either y[BLOCK][STRIP];
    UNROLLED (i, height)
        UNROLLED (v, STRIP)
            y[i][v] = negated(either_entry(single, offset, top + i));
    for (size_t a = 0; a < top; a++)
        UNROLLED (v, STRIP) {
            either xa = either_load(x + a * TILE_STRIDE + v * LANES);
            UNROLLED (i, height)
                y[i][v] = times_plus(either_entry(single, factor, (top + i) * d + a), xa, y[i][v]);
        }
    UNROLLED (a, height)
        UNROLLED (v, STRIP) {
            either xa = either_load(x + (top + a) * TILE_STRIDE + v * LANES);
            UNROLLED (i, height)
                if (i >= a)
                    y[i][v] = times_plus(either_entry(single, factor, (top + i) * d + top + a), xa,
                                         y[i][v]);
            q[v] = times_plus(y[a][v], y[a][v], q[v]);
        }
}

INLINE void mahalanobis_in(bool single, size_t d, const void *factor, const void *offset,
                           size_t rows, const double *x, double *out) {
    for (size_t t = 0; t < column_length(single, rows); t += STRIP_ROWS) {
        either q[STRIP];
        UNROLLED (v, STRIP)
            q[v] = either_splat(0);
        UNROLLED (odd, BLOCK)
            if (odd > 0 && d % BLOCK == odd)
                add_squares(single, 0, odd, d, factor, offset, x + t, q);
        for (size_t top = d % BLOCK; top < d; top += BLOCK)
            add_squares(single, top, BLOCK, d, factor, offset, x + t, q);
        UNROLLED (v, STRIP)
            store_doubles(single, out, t + v * LANES, q[v]);
    }
}

static void mahalanobis(size_t d, const double *factor, const double *offset, size_t rows,
                        const double *x, double *out) {
    mahalanobis_in(false, d, factor, offset, rows, x, out);
}

static void narrow_mahalanobis(size_t d, const float *factor, const float *offset, size_t rows,
                               const double *x, double *out) {
    mahalanobis_in(true, d, factor, offset, rows, x, out);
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
        vec inverse = 1 / sum[v];
        store(log_density + v * LANES, top[v] * M_LN2 + log_sum);
        store(entropy + v * LANES, log_sum - moment[v] * inverse * M_LN2);
        sum[v] = w ? inverse * load(w + v * LANES) : inverse;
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

static double total(size_t rows, const double *r) {
    vec sum[STRIP] = {0};
    for (size_t t = 0; t < rows; t += STRIP_ROWS)
        UNROLLED (v, STRIP)
            sum[v] += load(r + t + v * LANES);
    return vsum((sum[0] + sum[1]) + (sum[2] + sum[3]));
}

DEFINE_KERNELS(gaussian) = {mahalanobis, narrow, narrow_mahalanobis, softmax, best, total};
