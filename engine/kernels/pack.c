#include "kernels/pack.h"

#include "kernels/single.h"

static bool standardise(size_t count, const double *from, double shift, double scale, double *to) {
    bits flaws = {0}; /* 0 v is a zero unless v is NaN or infinite */
    size_t t = 0;
    for (; t + LANES <= count; t += LANES) {
        /* The next tile's cells: runs this short defeat the processor's own prefetching. */
        __builtin_prefetch(from + t + TILE_ROWS, 0, 2);
        vec v = (load(from + t) - shift) * scale;
        store(to + t, v);
        flaws |= (bits)(0 * v);
    }
    bool finite = true;
    for (; t < count; t++) {
        to[t] = (from[t] - shift) * scale;
        finite &= isfinite(to[t]) != 0;
    }
    return finite && vsum((vec)flaws) == 0;
}

INLINE vec where_counted(vec x, vec w, vec yes, vec no) {
    return vselect((x >= -INFINITY) & (w > 0), yes, no);
}

static struct spread summarise(size_t rows, const double *x, const double *w) {
    vec weight = {0};
    vec sum = {0};
    vec least = splat(INFINITY);
    vec most = splat(-INFINITY);
    for (size_t t = 0; t < rows; t += LANES) {
        vec xt = load(x + t);
        vec wt = load(w + t);
        weight += where_counted(xt, wt, wt, splat(0));
        sum += where_counted(xt, wt, wt * xt, splat(0));
        least = vmin(where_counted(xt, wt, xt, least), least);
        most = vmax(where_counted(xt, wt, xt, most), most);
    }
    struct spread spread = {.weight = vsum(weight), .min = INFINITY, .max = -INFINITY};
    if (spread.weight == 0)
        return spread;
    for (size_t i = 0; i < LANES; i++) {
        spread.min = least[i] < spread.min ? least[i] : spread.min;
        spread.max = most[i] > spread.max ? most[i] : spread.max;
    }
    spread.mean = spread.min == spread.max ? spread.min : vsum(sum) / spread.weight;
    vec scatter = {0};
    for (size_t t = 0; t < rows; t += LANES) {
        vec z = load(x + t) - spread.mean;
        scatter += where_counted(z, load(w + t), load(w + t) * z * z, splat(0));
    }
    spread.scatter = vsum(scatter);
    return spread;
}

static void to_rows(size_t columns, size_t rows, const double *x, size_t width, double *to) {
    for (size_t a = 0; a < width; a += LANES)
        for (size_t t = 0; t < rows; t += LANES) {
            vec square[LANES];
            UNROLLED (i, LANES)
                square[i] = a + i < columns ? load(x + (a + i) * TILE_STRIDE + t) : splat(0);
            vtranspose(square);
            UNROLLED (i, LANES)
                store(to + (t + i) * width + a, square[i]);
        }
}

/* `single`: the cells are floats. A square may reach past the last column, but not the last cell.
 */
INLINE void transpose_rows(bool single, size_t columns, size_t count, const void *from,
                           size_t stride, double *x) {
    const float *floats = from;
    const double *doubles = from;
    size_t reach = (columns + LANES - 1) / LANES * LANES;
    size_t t = 0;
    for (; t + LANES <= count && reach <= (count - t - LANES) * stride + columns; t += LANES)
        for (size_t a = 0; a < columns; a += LANES) {
            vec square[LANES];
            UNROLLED (i, LANES) {
                size_t cell = (t + i) * stride + a, ahead = cell + TILE_ROWS * stride;
                __builtin_prefetch(single ? (const void *)&floats[ahead] : &doubles[ahead], 0, 2);
                square[i] = single ? __builtin_convertvector(*(const float_vec *)&floats[cell], vec)
                                   : load(&doubles[cell]);
            }
            vtranspose(square);
            UNROLLED (i, LANES)
                if (a + i < columns)
                    store(x + (a + i) * TILE_STRIDE + t, square[i]);
        }
    for (; t < count; t++)
        for (size_t a = 0; a < columns; a++)
            x[a * TILE_STRIDE + t] = single ? floats[t * stride + a] : doubles[t * stride + a];
}

static void to_columns(size_t columns, size_t count, const double *from, size_t stride, double *x) {
    transpose_rows(false, columns, count, from, stride, x);
}

static void floats_to_columns(size_t columns, size_t count, const float *from, size_t stride,
                              double *x) {
    transpose_rows(true, columns, count, from, stride, x);
}

DEFINE_KERNELS(pack) = {standardise, summarise, to_rows, to_columns, floats_to_columns};
