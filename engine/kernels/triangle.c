/*
 * Both work in place, and make each row from those above it:
 *     U = L' has rows  U_i = (A_i - the sum over p < i of U_pi U_p) / U_ii,
 *     F = L^-1 has     F_i = (e_i - the sum over p < i of L_ip F_p) / L_ii.
 * Vectors are counted from a row's end, so the first n % LANES rows and columns are the ragged
 * ones.
 */
#include "core/triangle.h"

#include "kernels/across.h"

enum { HEIGHT = LANES < 4 ? LANES : 4, WIDTH = BLOCK };

/* sum[h] -= factors[h * across + p * down] times row p, for `count` rows that lie n apart. */
INLINE void subtract_rows(size_t height, size_t width, size_t count, const double *factors,
                          size_t across, size_t down, size_t n, const double *rows,
                          vec sum[HEIGHT][WIDTH]) {
    for (size_t p = 0; p < count; p++) {
        vec row[WIDTH];
        UNROLLED (v, width)
            row[v] = load_once(rows + p * n + v * LANES);
        UNROLLED (h, height)
            UNROLLED (v, width)
                sum[h][v] -= factors[h * across + p * down] * row[v];
    }
}

/* Takes rows `first` to i - 1 of U off `height` rows from i, and scales them. */
INLINE void eliminate(size_t height, size_t first, size_t i, double scale, size_t n, double *a) {
    size_t vectors = (n - i + LANES - 1) / LANES;
    vectors -= vectors * LANES > n;
    IN_BLOCKS(place, width, vectors, WIDTH, {
        double *cells = a + n - (vectors - place) * LANES;
        vec sum[HEIGHT][WIDTH];
        UNROLLED (h, height)
            UNROLLED (v, width)
                sum[h][v] = load(cells + (i + h) * n + v * LANES);
        subtract_rows(height, width, i - first, a + first * n + i, 1, n, n, cells + first * n, sum);
        UNROLLED (h, height)
            UNROLLED (v, width)
                store(cells + (i + h) * n + v * LANES, sum[h][v] * scale);
    });
}

/* Finishes row i of U, off which the rows before `first` have been taken. */
static void finish_row(size_t first, size_t i, size_t n, double *a) {
    double *row = a + i * n;
    size_t ragged = n % LANES > i ? n % LANES : i + 1;
    for (size_t p = first; p < i; p++)
        for (size_t b = i; b < ragged; b++)
            row[b] -= a[p * n + i] * a[p * n + b];
    double pivot = sqrt(row[i]);
    double scale = 1 / pivot;
    for (size_t b = i; b < ragged; b++)
        row[b] *= scale;
    eliminate(1, first, i, scale, n, a);
    row[i] = pivot;
}

static void transpose(size_t n, double *a) {
    for (size_t i = 0; i < n % LANES; i++)
        for (size_t j = i + 1; j < n; j++) {
            double kept = a[i * n + j];
            a[i * n + j] = a[j * n + i];
            a[j * n + i] = kept;
        }
    for (size_t i = n % LANES; i < n; i += LANES)
        for (size_t j = i; j < n; j += LANES) {
            vec upper[LANES], lower[LANES];
            UNROLLED (h, LANES) {
                upper[h] = load(a + (i + h) * n + j);
                lower[h] = load(a + (j + h) * n + i);
            }
            vtranspose(upper);
            vtranspose(lower);
            UNROLLED (h, LANES) {
                store(a + (i + h) * n + j, lower[h]);
                store(a + (j + h) * n + i, upper[h]);
            }
        }
}

static void cholesky(size_t n, double *a) {
    transpose(n, a);
    for (size_t i = 0; i < n % LANES; i++)
        finish_row(0, i, n, a);
    for (size_t first = n % LANES; first < n; first += HEIGHT) {
        eliminate(HEIGHT, 0, first, 1, n, a);
        for (size_t i = first; i < first + HEIGHT; i++)
            finish_row(first, i, n, a);
    }
    transpose(n, a);
}

/* Makes `width` vectors from column `from`, in `height` rows of F from i. Those rows' entries of L
 * to the left are gone, but there the rows of F are 0. Lanes from `lanes` on are left as they were.
 */
INLINE void invert_block(size_t height, size_t width, size_t i, size_t from, size_t lanes,
                         const double *corner, size_t n, double *l) {
    vec sum[HEIGHT][WIDTH];
    UNROLLED (h, height)
        UNROLLED (v, width)
            sum[h][v] = vselect(lane_numbers() + (from + v * LANES) == i + h, splat(1), splat(0));
    subtract_rows(height, width, i - from, l + i * n + from, n, 1, n, l + from * n + from, sum);
    UNROLLED (h, height)
        UNROLLED (v, width) {
            double *cells = l + (i + h) * n + from + v * LANES;
            UNROLLED (g, h)
                sum[h][v] -= corner[h * HEIGHT + g] * sum[g][v];
            sum[h][v] *= corner[h * HEIGHT + h];
            store(cells, lanes < LANES ? vselect(lane_numbers() < lanes, sum[h][v], load(cells))
                                       : sum[h][v]);
        }
}

static void invert(size_t n, double *l) {
    size_t ragged = n % LANES;
    double corner[HEIGHT * HEIGHT]; /* L's block on the diagonal, whose own diagonal is inverted */
    for (size_t i = 0; i < ragged; i++) {
        corner[0] = 1 / l[i * n + i];
        invert_block(1, 1, i, 0, ragged, corner, n, l);
    }
    for (size_t i = ragged; i < n; i += HEIGHT) {
        UNROLLED (h, HEIGHT)
            UNROLLED (g, h + 1)
                corner[h * HEIGHT + g] =
                    g < h ? l[(i + h) * n + i + g] : 1 / l[(i + h) * n + i + g];
        if (ragged > 0)
            invert_block(HEIGHT, 1, i, 0, ragged, corner, n, l);
        IN_BLOCKS(place, width, (i - ragged) / LANES + 1, WIDTH,
                  invert_block(HEIGHT, width, i, ragged + place * LANES, LANES, corner, n, l));
    }
}

DEFINE_KERNELS(triangle) = {cholesky, invert};
