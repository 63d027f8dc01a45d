/* Keeping the ranks of a job in agreement. All of them must make these calls together. */
#ifndef CORE_RANKS_H
#define CORE_RANKS_H

#include "core/context.h"

/* Rank 0's value, as of a clock or a callback. */
double ranks_agreed(const radial_ranks *ranks, double own);

/* Each rank repeats the work between passes, so all must round alike. The first call compares
 * their kernels, BLAS and libm, and every call fails if those differ. */
radial_status ranks_check_arithmetic(radial_context *ctx);

#endif
