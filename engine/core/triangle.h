/* The kernels behind linalg.h's cholesky and lower_invert, for orders from MAX_LANES to a few
 * hundred. There LAPACK's blocks are too small for it to reach a fifth of the processor's rate. */
#ifndef CORE_TRIANGLE_H
#define CORE_TRIANGLE_H

#include "core/isa.h"

#include <stddef.h>

struct triangle_kernels {
    /* Leaves the upper triangle undefined. A pivot that is not positive leaves a diagonal that is
     * not either. */
    void (*cholesky)(size_t n, double *a);
    /* The upper triangle must be clear. */
    void (*invert)(size_t n, double *l);
};
DECLARE_KERNELS(triangle)

#endif
