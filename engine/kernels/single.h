/* Vectors of single precision. Only files in kernels/ include this. */
#ifndef KERNELS_SINGLE_H
#define KERNELS_SINGLE_H

#include "kernels/vector.h"

enum { SINGLES = 2 * LANES };

typedef float singles __attribute__((vector_size(sizeof(vec)), may_alias));
typedef int32_t wholes __attribute__((vector_size(sizeof(vec)), may_alias));
/* As many floats as a vector has doubles. */
typedef float float_vec __attribute__((vector_size(sizeof(float) * LANES), aligned(sizeof(float))));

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

#endif
