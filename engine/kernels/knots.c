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
    typedef int32_t segments __attribute__((vector_size(sizeof(int32_t) * LANES)));
    vec last = splat((double)count - 2);
    for (size_t t = 0; t < rows; t += LANES) {
        segments k = __builtin_convertvector(vmin(load(places + t), last), segments);
        vec low = {0}, high = {0};
        UNROLLED (i, LANES) {
            low[i] = values[k[i]];
            high[i] = values[k[i] + 1];
        }
        store(out + t, low + (load(places + t) - __builtin_convertvector(k, vec)) * (high - low));
    }
}

DEFINE_KERNELS(knots) = {locate, interpolate};
