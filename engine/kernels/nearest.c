#include "kernels/nearest.h"

#include "kernels/vector.h"

INLINE void try_centres(size_t first, size_t count, size_t d, size_t width, const double *centres,
                        const double *halves, const double *x, vec top[STRIP], vec where[STRIP]) {
    vec score[BLOCK][STRIP];
    UNROLLED (j, count)
        UNROLLED (v, STRIP)
            score[j][v] = splat(-halves[first + j]);
    for (size_t a = 0; a < d; a++)
        UNROLLED (v, STRIP) {
            vec xa = load(x + a * TILE_STRIDE + v * LANES);
            UNROLLED (j, count)
                score[j][v] += centres[(first + j) * width + a] * xa;
        }
    UNROLLED (j, count)
        UNROLLED (v, STRIP) {
            where[v] =
                vselect(score[j][v] > top[v], splat((double)(ptrdiff_t)(first + j)), where[v]);
            top[v] = vmax(score[j][v], top[v]);
        }
}

static void label(size_t k, size_t d, size_t width, const double *centres, const double *halves,
                  size_t rows, const double *x, double *labels) {
    for (size_t t = 0; t < rows; t += STRIP_ROWS) {
        vec top[STRIP];
        vec where[STRIP] = {0};
        UNROLLED (v, STRIP)
            top[v] = splat(-INFINITY);
        size_t j = 0;
        for (; j + BLOCK <= k; j += BLOCK)
            try_centres(j, BLOCK, d, width, centres, halves, x + t, top, where);
        for (; j < k; j++)
            try_centres(j, 1, d, width, centres, halves, x + t, top, where);
        UNROLLED (v, STRIP)
            store(labels + t + v * LANES, where[v]);
    }
}

static double gather(size_t width, const double *centres, size_t count, const double *x,
                     const double *w, const double *labels, double *weights, double *shifts) {
    vec error = {0};
    for (size_t t = 0; t < count; t++) {
        size_t j = (size_t)(ptrdiff_t)labels[t];
        vec squares = {0};
        weights[j] += w[t];
        for (size_t a = 0; a < width; a += LANES) {
            vec z = load(x + t * width + a) - load(centres + j * width + a);
            store(shifts + j * width + a, load(shifts + j * width + a) + w[t] * z);
            squares += z * z;
        }
        error += w[t] * squares;
    }
    return vsum(error);
}

static double lower(size_t rows, const double *w, const double *nearest, double *q) {
    vec sum = {0};
    for (size_t t = 0; t < rows; t += LANES) {
        vec least = vmin(load(q + t), load(nearest + t));
        store(q + t, least);
        sum += load(w + t) * least;
    }
    return vsum(sum);
}

DEFINE_KERNELS(nearest) = {label, gather, lower};
