/* Fuzzy memberships that fall exponentially with the city-block distance. */
#ifndef KERNELS_MEMBERSHIP_H
#define KERNELS_MEMBERSHIP_H

#include "core/isa.h"
#include "kernels/tile.h"

struct membership_kernels {
    /* out = w exp(-beta |x - centre|_1). Returns its sum. */
    double (*weigh)(size_t d, const double *centre, double beta, const struct tile *tile,
                    double *out);
};
DECLARE_KERNELS(membership)

#endif
