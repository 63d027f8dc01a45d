/* The warps of a network: reading them between their knots, checking them, changing their units. */
#ifndef RBF_WARP_H
#define RBF_WARP_H

#include "data/view.h"
#include "radial/rbf.h"
#include "rbf/network.h"

enum { MOST_WARPS = 256, MOST_KNOTS = 1 << 20 };

/* The segment between `count` >= 2 rising knots that holds x, which lies within them. */
static inline size_t segment_of(const double *knots, size_t count, double x) {
    size_t k = 0;
    for (size_t left = count - 1; left > 1; left -= left / 2)
        k += x >= knots[k + left / 2] ? left / 2 : 0;
    return k;
}

static inline size_t knot_count(const struct warps *warps, size_t input) {
    return warps->starts[input + 1] - warps->starts[input];
}

static inline const double *warp_shifts(const struct warps *warps, size_t d, size_t warp,
                                        size_t input) {
    return warps->shifts + warp * warps->starts[d] + warps->starts[input];
}

/* A warp's shift of one input at x, and its derivative. */
static inline double warp_shift(const struct warps *warps, size_t d, size_t warp, size_t input,
                                double x, double *derivative) {
    const double *knots = warps->knots + warps->starts[input];
    const double *shifts = warp_shifts(warps, d, warp, input);
    size_t count = knot_count(warps, input);
    if (count == 0 || !(x >= knots[0] && x < knots[count - 1]))
        return *derivative = 0;
    size_t k = segment_of(knots, count, x);
    *derivative = (shifts[k + 1] - shifts[k]) / (knots[k + 1] - knots[k]);
    return shifts[k] + (x - knots[k]) * *derivative;
}

/* Checks warps from outside, for a network of these sizes. */
radial_status warps_check(radial_context *ctx, const radial_rbf_parameters *p);

/* Brings a network's inputs from x to (x - shift) scale, by each feature's; or back. The slopes and
 * the bias of its tail are for the caller. */
void network_pack_inputs(const struct feature *inputs, struct network *net);
void network_unpack_inputs(const struct feature *inputs, struct network *net);

#endif
