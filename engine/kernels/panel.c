#include "kernels/panel.h"

#include "kernels/vector.h"

enum { VECTORS = PANEL / LANES, SMALL_TRIANGLE = 8 };

static void distances(size_t count, size_t d, const double *points, const double *others,
                      double *out) {
    for (size_t i = 0; i < count; i += 2)
        for (size_t j = 0; j < PANEL; j += STRIP_ROWS) {
            vec sums[2][STRIP] = {0};
            for (size_t a = 0; a < d; a++)
                UNROLLED (r, 2)
                    UNROLLED (v, STRIP) {
                        vec step =
                            load(others + a * PANEL + j + v * LANES) - points[(i + r) * d + a];
                        sums[r][v] += step * step;
                    }
            UNROLLED (r, 2)
                UNROLLED (v, STRIP)
                    store(out + (i + r) * PANEL + j + v * LANES, sums[r][v]);
        }
}

INLINE void subtract_block(size_t rows, size_t count, const double *u, const double *b, double *c) {
    vec sums[BLOCK][STRIP];
    UNROLLED (i, rows)
        UNROLLED (v, STRIP)
            sums[i][v] = load(c + i * PANEL + v * LANES);
    for (size_t k = 0; k < count * PANEL; k += PANEL) {
        vec down[BLOCK];
        UNROLLED (i, rows)
            down[i] = held(splat(u[k + i]));
        UNROLLED (v, STRIP) {
            vec across = load_once(b + k + v * LANES);
            UNROLLED (i, rows)
                sums[i][v] -= down[i] * across;
        }
    }
    UNROLLED (i, rows)
        UNROLLED (v, STRIP)
            store(c + i * PANEL + v * LANES, sums[i][v]);
}

static void subtract_rows(size_t rows, size_t count, const double *u, const double *b, double *c) {
    for (size_t j = 0; j < PANEL; j += STRIP_ROWS)
        IN_BLOCKS(i, height, rows, BLOCK,
                  subtract_block(height, count, u + i, b + j, c + i * PANEL + j));
}

static void subtract(size_t count, const double *u, const double *b, double *c) {
    subtract_rows(PANEL, count, u, b, c);
}

static void substitute(const double *u, double *b) {
    for (size_t i = 0; i < PANEL; i++) {
        size_t top = i / SMALL_TRIANGLE * SMALL_TRIANGLE;
        double *own = b + i * PANEL;
        vec row[VECTORS];
        if (i == top)
            subtract_rows(SMALL_TRIANGLE, i, u + i, b, own);
        double pivot = u[i * PANEL + i];
        UNROLLED (v, VECTORS)
            row[v] = load(own + v * LANES);
        for (size_t k = top * PANEL; k < i * PANEL; k += PANEL) {
            pivot -= u == b ? u[k + i] * u[k + i] : 0;
            UNROLLED (v, VECTORS)
                row[v] -= u[k + i] * load(b + k + v * LANES);
        }
        pivot = u != b ? pivot : pivot > 0 ? sqrt(pivot) : NAN;
        UNROLLED (v, VECTORS)
            store(own + v * LANES, row[v] * (1 / pivot));
        for (size_t k = 0; u == b && k <= i; k++)
            own[k] = k < i ? u[k * PANEL + i] : pivot;
    }
}

DEFINE_KERNELS(panel) = {distances, subtract, substitute};
