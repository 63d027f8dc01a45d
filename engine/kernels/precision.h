/*
 * For kernels that are written once for both precisions. With `single`, a constant in each copy, a
 * vector holds floats, and so does the first half of each column of a tile. Only files in kernels/
 * include this.
 */
#ifndef KERNELS_PRECISION_H
#define KERNELS_PRECISION_H

#include "kernels/single.h"

/* The doubles that so many rows of a column take up. */
INLINE size_t column_length(bool single, size_t rows) {
    return single ? (rows + NARROW_PADDING - 1) / NARROW_PADDING * (NARROW_PADDING / 2) : rows;
}

/* Arithmetic is done on both members, and the compiler drops the one that is never stored. Casts
 * between the two would cost a move for every multiply-add. */
typedef struct {
    vec doubles;
    singles floats;
} either;

INLINE either either_splat(double x) {
    return (either){splat(x), splat_single((float)x)};
}

INLINE either either_entry(bool single, const void *values, size_t i) {
    return single ? (either){.floats = splat_single(((const float *)values)[i])}
                  : (either){.doubles = splat(((const double *)values)[i])};
}

INLINE either either_load(const double *from) {
    vec v = load_once(from);
    return (either){v, (singles)v};
}

INLINE void either_store(bool single, double *to, either v) {
    store(to, single ? (vec)v.floats : v.doubles);
}

INLINE either times(either a, either b) {
    return (either){a.doubles * b.doubles, a.floats * b.floats};
}

INLINE either times_plus(either a, either b, either c) {
    return (either){a.doubles * b.doubles + c.doubles, a.floats * b.floats + c.floats};
}

INLINE either negated(either a) {
    return (either){-a.doubles, -a.floats};
}

/* The lower (0) or upper (1) half of the floats, as doubles. */
INLINE vec widened(singles v, size_t half) {
#if defined __AVX512F__
    return _mm512_cvtps_pd(half ? _mm512_extractf32x8_ps(v, 1) : _mm512_castps512_ps256(v));
#elif defined __AVX2__
    return _mm256_cvtps_pd(half ? _mm256_extractf128_ps(v, 1) : _mm256_castps256_ps128(v));
#else
    return (vec){v[2 * half], v[2 * half + 1]};
#endif
}

INLINE singles narrowed(vec low, vec high) {
#if defined __AVX512F__
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(low)), _mm512_cvtpd_ps(high),
                              1);
#elif defined __AVX2__
    return _mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low));
#else
    return (singles){(float)low[0], (float)low[1], (float)high[0], (float)high[1]};
#endif
}

/* Stores the rows that lie at `place` in a column of either precision to a column of doubles. */
INLINE void store_doubles(bool single, double *column, size_t place, either v) {
    if (!single)
        store(column + place, v.doubles);
    UNROLLED (half, 2 * (size_t)single)
        store(column + 2 * place + half * LANES, widened(v.floats, half));
}

#endif
