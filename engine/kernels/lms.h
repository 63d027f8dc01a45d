/* The sums from which a unit's centre and width take their gradient step. */
#ifndef KERNELS_LMS_H
#define KERNELS_LMS_H

#include "core/isa.h"
#include "kernels/tile.h"

struct lms_kernels {
    /* With g = pull slope and z = x * scales - offsets, adds g z to the first d sums and
     * g |z|^2 to the next. */
    void (*unit_sums)(size_t d, const double *scales, const double *offsets, size_t rows,
                      const double *x, const double *pull, const double *slope, double *sums);
};
DECLARE_KERNELS(lms)

#endif
