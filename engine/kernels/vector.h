/* Vectors of the native width. Only files in kernels/ include this. */
#ifndef KERNELS_VECTOR_H
#define KERNELS_VECTOR_H

#include "kernels/tile.h"

#include <math.h>
#include <stdint.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* BLOCK x STRIP accumulators, and their operands, fit in the registers. */
#if defined __AVX512F__
enum { LANES = 8, BLOCK = 4 };
#define X86(operation) _mm512_##operation
#define ZIP_LOW 0, 8, 1, 9, 2, 10, 3, 11
#define ZIP_HIGH 4, 12, 5, 13, 6, 14, 7, 15
#elif defined __AVX2__
enum { LANES = 4, BLOCK = 3 };
#define X86(operation) _mm256_##operation
#define ZIP_LOW 0, 4, 1, 5
#define ZIP_HIGH 2, 6, 3, 7
#else
enum { LANES = 2, BLOCK = 2 };
#define ZIP_LOW 0, 2
#define ZIP_HIGH 1, 3
#ifdef __x86_64__
#define X86(operation) _mm_##operation
#endif
#endif

/* For kernels that need more registers beside the accumulators. */
enum { EVEN_BLOCK = BLOCK / 2 * 2 };

/* A strip is the rows in flight at once: enough vectors to hide the latency of a multiply-add. */
enum { STRIP = 4, STRIP_ROWS = STRIP * LANES };

typedef double vec __attribute__((vector_size(sizeof(double) * LANES)));
typedef int64_t mask __attribute__((vector_size(sizeof(vec))));
typedef uint64_t bits __attribute__((vector_size(sizeof(vec))));
typedef vec unaligned_vec __attribute__((aligned(sizeof(double))));

#define INLINE static inline __attribute__((always_inline))
/* A loop of constant length that is unrolled, so that the arrays it indexes stay in registers. */
#define UNROLLED(index, count)                                                                     \
    _Pragma("GCC unroll 32") for (size_t index = 0; (index) < (count); (index)++)

/* Runs a statement on blocks of at most `most` that cover 0 .. count - 1, with `size` a constant in
 * each copy of it. A last block of one would wait on its own sums, so it shares with the one
 * before. */
#define IN_BLOCKS(first, size, count, most, ...)                                                   \
    do {                                                                                           \
        for (size_t first = 0, left = (count), step = 0; left > 0;                                 \
             (first) += step, left -= step) {                                                      \
            step = left < (most) ? left : left == (most) + 1 ? (left + 1) / 2 : (most);            \
            UNROLLED (fewer, most) {                                                               \
                size_t size = (most)-fewer;                                                        \
                if (step == (size))                                                                \
                    __VA_ARGS__;                                                                   \
            }                                                                                      \
        }                                                                                          \
    } while (0)

#define JOIN_NOW(name, isa) name##_##isa
#define JOIN(name, isa) JOIN_NOW(name, isa)
/* Starts the definition of the table that DECLARE_KERNELS announced. */
#define DEFINE_KERNELS(name) const struct name##_kernels JOIN(name, ISA)

#ifdef __clang__
#define SHUFFLE(a, b, order) __builtin_shufflevector(a, b, order)
#else
#define SHUFFLE(a, b, order) __builtin_shuffle(a, b, (mask){order})
#endif

INLINE vec load(const double *from) {
    return *(const unaligned_vec *)from;
}

/* For an operand that serves several times, which GCC would otherwise load again for each. */
INLINE vec held(vec v) {
#ifdef __AVX2__
    __asm__ volatile("" : "+v"(v));
#endif
    return v;
}

INLINE vec load_once(const double *from) {
    return held(load(from));
}

INLINE void store(double *to, vec v) {
    *(unaligned_vec *)to = v;
}

INLINE vec splat(double x) {
    return x - (vec){0};
}

INLINE size_t whole_vectors(size_t count) {
    return (count + LANES - 1) / LANES * LANES;
}

INLINE vec vselect(mask condition, vec yes, vec no) {
    return (vec)(((mask)yes & condition) | ((mask)no & ~condition));
}

/* Like vmin, gives b if either is NaN. */
INLINE vec vmax(vec a, vec b) {
#ifdef X86
    return X86(max_pd)(a, b);
#else
    return vselect(a > b, a, b);
#endif
}

INLINE vec vmin(vec a, vec b) {
#ifdef X86
    return X86(min_pd)(a, b);
#else
    return vselect(a < b, a, b);
#endif
}

INLINE vec vsqrt(vec a) {
#ifdef X86
    return X86(sqrt_pd)(a);
#else
    return (vec){sqrt(a[0]), sqrt(a[1])};
#endif
}

/* Bit i is set where a[i] > b[i]. */
INLINE unsigned lanes_above(vec a, vec b) {
#if defined __AVX512F__
    return _mm512_cmp_pd_mask(a, b, _CMP_GT_OQ);
#elif defined X86
    return (unsigned)X86(movemask_pd)((vec)(a > b));
#else
    return (unsigned)(a[0] > b[0]) | (unsigned)(a[1] > b[1]) << 1;
#endif
}

INLINE double vsum(vec v) {
    for (size_t width = LANES; width > 1; width /= 2)
        v = SHUFFLE(v, v, ZIP_LOW) + SHUFFLE(v, v, ZIP_HIGH);
    return v[0];
}

/* Lane i receives the sum of v[i], for little more than the cost of one vsum each of two. */
INLINE vec vsums(vec v[LANES]) {
    _Pragma("GCC unroll 4") for (size_t half = LANES / 2; half > 0; half /= 2) {
        UNROLLED (i, half)
            v[i] = SHUFFLE(v[i], v[i + half], ZIP_LOW) + SHUFFLE(v[i], v[i + half], ZIP_HIGH);
    }
    return v[0];
}

INLINE void vtranspose(vec v[LANES]) {
    _Pragma("GCC unroll 4") for (size_t width = LANES; width > 1; width /= 2) {
        vec zipped[LANES];
        UNROLLED (i, LANES / 2) {
            zipped[2 * i] = SHUFFLE(v[i], v[i + LANES / 2], ZIP_LOW);
            zipped[2 * i + 1] = SHUFFLE(v[i], v[i + LANES / 2], ZIP_HIGH);
        }
        UNROLLED (i, LANES)
            v[i] = zipped[i];
    }
}

#ifdef __AVX512F__
/* 2^x = 2^floor(n) 2^frac(n) 2^r, where n is in sixteenths and the middle factor is looked up. */
static const double EXP2_ROUNDER = 0x1.8p48;
static const double EXP2_SERIES[] = {0.00015403723980749256, 0.0013333781576784268,
                                     0.009618129106919537,   0.0555041086566393,
                                     0.24022650695910075,    0.6931471805599457};

INLINE vec exp2_joined(vec x, vec shifted, vec r, vec series) {
    const vec low = {1.0,
                     1.0442737824274138,
                     1.0905077326652577,
                     1.1387886347566916,
                     1.189207115002721,
                     1.241857812073484,
                     1.2968395546510096,
                     1.3542555469368927};
    const vec high = {1.4142135623730951, 1.4768261459394993, 1.5422108254079407,
                      1.6104903319492543, 1.681792830507429,  1.7562521603732995,
                      1.8340080864093424, 1.9152065613971474};
    vec power = _mm512_permutex2var_pd(low, (__m512i)shifted, high);
    __mmask8 kept = _mm512_cmp_pd_mask(x, splat(-960), _CMP_NLT_UQ);
    return _mm512_maskz_scalef_pd(kept, series * r * power + power, shifted - EXP2_ROUNDER);
}
#else
/* 2^x = 2^n 2^r, and adding this leaves n's biased exponent in the lowest bits. */
static const double EXP2_ROUNDER = 0x1.8p52 + 1023;
static const double EXP2_SERIES[] = {
    4.4549605981865186e-10, 7.072585949269223e-09, 1.0178062445845774e-07, 1.321544258792169e-06,
    1.525273382983612e-05,  0.0001540353044173605, 0.0013333558146416936,  0.009618129107606888,
    0.0555041086648216,     0.24022650695910097,   0.6931471805599453};

INLINE vec exp2_joined(vec x, vec shifted, vec r, vec series) {
    vec power = (vec)((bits)shifted << 52);
    return (vec)((mask)((series * r + 1) * power) & ~(x < splat(-960)));
}
#endif

/* Replaces up to STRIP vectors by 2^x, for x < 1024, to about an ulp; 0 below -960, which keeps
 * slow subnormals out of the sums. The series is a minimax fit to (2^r - 1) / r. The vectors take
 * their steps in turn, since one alone would wait for each. */
INLINE void exp2_each(size_t count, vec *x) {
    vec r[STRIP];
    vec series[STRIP];
    UNROLLED (v, count) {
        r[v] = x[v] - ((x[v] + EXP2_ROUNDER) - EXP2_ROUNDER);
        series[v] = splat(EXP2_SERIES[0]);
    }
    UNROLLED (i, sizeof EXP2_SERIES / sizeof *EXP2_SERIES - 1)
        UNROLLED (v, count)
            series[v] = series[v] * r[v] + EXP2_SERIES[i + 1];
    UNROLLED (v, count)
        x[v] = exp2_joined(x[v], x[v] + EXP2_ROUNDER, r[v], series[v]);
}

INLINE vec vexp2(vec x) {
    exp2_each(1, &x);
    return x;
}

INLINE vec vexp(vec x) {
    return vexp2(x * M_LOG2E);
}

/* ln x for positive, normal x: with x = 2^e m, ln m = 2 atanh((m - 1) / (m + 1)). */
INLINE vec vlog(vec x) {
    bits exponent = ((bits)x + ((bits)splat(1) - (bits)splat(M_SQRT1_2))) >> 52;
    vec m = (vec)((bits)x - (exponent << 52) + (bits)splat(1));
    vec e = (vec)(exponent | (bits)splat(0x1p52)) - (0x1p52 + 1023);
    vec s = (m - 1) / (m + 1);
    vec square = s * s;
    vec series = splat(2.0 / 19);
    UNROLLED (i, 9)
        series = series * square + 2.0 / (double)(17 - 2 * i);
    return e * M_LN2 + s * series + 0 * x; /* NaN stays NaN */
}

#endif
