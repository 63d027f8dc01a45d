/* Reductions that leave their result in every lane. Only files in kernels/ include this. */
#ifndef KERNELS_ACROSS_H
#define KERNELS_ACROSS_H

#include "kernels/vector.h"

/* A reduction exchanges lanes that are 1, 2, 4, ... apart. */
enum { STAGES = LANES / 4 + 1 };

INLINE bits lane_numbers(void) {
    bits numbers = {0};
    UNROLLED (lane, LANES)
        numbers[lane] = lane;
    return numbers;
}

INLINE vec exchanged(vec v, size_t stage) {
#ifdef __clang__
    vec out = {0};
    UNROLLED (lane, LANES)
        out[lane] = v[lane ^ (size_t)1 << stage];
    return out;
#else
    return __builtin_shuffle(v, lane_numbers() ^ (uint64_t)1 << stage);
#endif
}

INLINE vec greatest(vec v) {
    UNROLLED (stage, STAGES)
        v = vmax(v, exchanged(v, stage));
    return v;
}

INLINE vec total(vec v) {
    UNROLLED (stage, STAGES)
        v += exchanged(v, stage);
    return v;
}

#endif
