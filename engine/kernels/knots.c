#include "kernels/knots.h"

#include "kernels/vector.h"

INLINE vec ramp(vec x) {
    return vmin(vmax(x, splat(0)), splat(1));
}

/* The place is a sum of ramps, one for each segment, which needs no search. */
static void locate(const double *knots, size_t count, size_t rows, const double *x,
                   double *places) {
    for (size_t t = 0; t < rows; t += LANES)
        store(places + t, splat(0));
    for (size_t k = 0; k + 1 < count; k++) {
        double start = knots[k], slope = 1 / (knots[k + 1] - start);
        for (size_t t = 0; t < rows; t += STRIP_ROWS)
            UNROLLED (v, STRIP) {
                size_t i = t + v * LANES;
                store(places + i, load(places + i) + ramp((load(x + i) - start) * slope));
            }
    }
}

static void interpolate(const double *values, size_t count, size_t rows, const double *places,
                        double *out) {
    int last = (int)count - 2;
    for (size_t t = 0; t < rows; t++) {
        int k = (int)places[t] < last ? (int)places[t] : last;
        out[t] = values[k] + (places[t] - k) * (values[k + 1] - values[k]);
    }
}

DEFINE_KERNELS(knots) = {locate, interpolate};
