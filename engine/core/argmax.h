#ifndef CORE_ARGMAX_H
#define CORE_ARGMAX_H

#include <stddef.h>

/* The place of the first largest of `count` values that lie `stride` apart. */
static inline size_t argmax(const double *values, size_t count, size_t stride) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = values[i * stride] > values[best * stride] ? i : best;
    return best;
}

#endif
