/* Vectors of single precision. Only files in kernels/ include this. */
#ifndef KERNELS_SINGLE_H
#define KERNELS_SINGLE_H

#include "kernels/vector.h"

enum { SINGLES = 2 * LANES };

typedef float singles __attribute__((vector_size(sizeof(vec)), may_alias));
typedef int32_t wholes __attribute__((vector_size(sizeof(vec)), may_alias));
/* As many floats as a vector has doubles. */
typedef float float_vec __attribute__((vector_size(sizeof(float) * LANES), aligned(sizeof(float))));

/* These two need aligned cells. */
INLINE singles load_singles(const float *from) {
    return *(const singles *)from;
}

INLINE void store_singles(float *to, singles v) {
    *(singles *)to = v;
}

INLINE singles splat_single(float x) {
    return x - (singles){0};
}

/* Like min_single, gives b if either is NaN. */
INLINE singles max_single(singles a, singles b) {
#ifdef X86
    return X86(max_ps)(a, b);
#else
    return (singles)vselect((mask)(a > b), (vec)a, (vec)b);
#endif
}

INLINE singles min_single(singles a, singles b) {
#ifdef X86
    return X86(min_ps)(a, b);
#else
    return (singles)vselect((mask)(a < b), (vec)a, (vec)b);
#endif
}

INLINE singles sqrt_single(singles a) {
#ifdef X86
    return X86(sqrt_ps)(a);
#else
    return (singles){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
#endif
}

/* Of two vectors: the even or odd lanes within each four, and the even or odd fours. */
#if defined __AVX512F__
#define EVEN_LANES 0, 2, 16, 18, 4, 6, 20, 22, 8, 10, 24, 26, 12, 14, 28, 30
#define ODD_LANES 1, 3, 17, 19, 5, 7, 21, 23, 9, 11, 25, 27, 13, 15, 29, 31
#define EVEN_FOURS 0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27
#define ODD_FOURS 4, 5, 6, 7, 12, 13, 14, 15, 20, 21, 22, 23, 28, 29, 30, 31
#elif defined __AVX2__
#define EVEN_LANES 0, 2, 8, 10, 4, 6, 12, 14
#define ODD_LANES 1, 3, 9, 11, 5, 7, 13, 15
#define EVEN_FOURS 0, 1, 2, 3, 8, 9, 10, 11
#define ODD_FOURS 4, 5, 6, 7, 12, 13, 14, 15
#else
#define EVEN_LANES 0, 2, 4, 6
#define ODD_LANES 1, 3, 5, 7
#define EVEN_FOURS 0, 1, 2, 3
#define ODD_FOURS 4, 5, 6, 7
#endif

#ifdef __clang__
#define SHUFFLE_SINGLES(a, b, order) __builtin_shufflevector(a, b, order)
#else
#define SHUFFLE_SINGLES(a, b, order) __builtin_shuffle(a, b, (wholes){order})
#endif

/* Lane i receives the sum of v[i]. */
INLINE singles sums_single(singles v[SINGLES]) {
    _Pragma("GCC unroll 4") for (size_t half = SINGLES / 2; half > 0; half /= 2) {
        UNROLLED (i, half) {
            singles a = v[2 * i], b = v[2 * i + 1];
            if (half >= SINGLES / 4)
                v[i] = SHUFFLE_SINGLES(a, b, EVEN_LANES) + SHUFFLE_SINGLES(a, b, ODD_LANES);
            else
                v[i] = SHUFFLE_SINGLES(a, b, EVEN_FOURS) + SHUFFLE_SINGLES(a, b, ODD_FOURS);
        }
    }
    return v[0];
}

/* e^x for x < 88, to 1 part in 10^5. It is never below e^-20, which keeps slow subnormals out of
 * the products. With x log2(e) = n + r, adding ROUNDER leaves n's biased exponent in the low bits.
 */
INLINE singles exp_single(singles x) {
    const float ROUNDER = 0x1.8p23F + 127;
    typedef uint32_t single_bits __attribute__((vector_size(sizeof(vec))));
    x = max_single(x, splat_single(-20));
    singles shifted = x * (float)M_LOG2E + ROUNDER;
    singles r = x * (float)M_LOG2E - (shifted - ROUNDER);
    singles series = 1 + r * (0.693121F + r * (0.2402235F + r * (0.05592198F + r * 0.009666368F)));
    return series * (singles)((single_bits)shifted << 23);
}

#endif
