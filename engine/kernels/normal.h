/* Normal draws, and chi-squared tails at a given log density. */
#ifndef KERNELS_NORMAL_H
#define KERNELS_NORMAL_H

#include "core/isa.h"
#include "kernels/tile.h"

#include <stdint.h>

enum { NORMALS_AT_ONCE = 2 * MAX_LANES };

struct normal_kernels {
    /* Standard normal draws, as many as `count` rounded up to NORMALS_AT_ONCE. They depend on the
     * seed and stream as a `struct random` does, but share no bits with it. */
    void (*draw)(uint64_t seed, uint64_t stream, size_t count, double *out);
    /* Replaces each level by the sum over j < k of weights[j] P(peaks[j] - q / 2 < level), where q
     * is chi-squared with d degrees of freedom. `count` is rounded up to MAX_LANES. */
    void (*chi_squared_tails)(size_t d, size_t k, const double *peaks, const double *weights,
                              size_t count, double *levels);
};
DECLARE_KERNELS(normal)

#endif
