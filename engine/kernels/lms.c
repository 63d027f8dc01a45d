#include "kernels/lms.h"

#include "kernels/vector.h"

INLINE void input_sums(size_t count, const double *scales, const double *offsets, size_t rows,
                       const double *x, const double *pull, const double *slope, double *first,
                       vec *squares) {
    vec linear[STRIP] = {0};
    vec square[STRIP] = {0};
    for (size_t t = 0; t < rows; t += LANES) {
        vec g = load(pull + t) * load(slope + t);
        UNROLLED (a, count) {
            vec z = load(x + a * TILE_STRIDE + t) * scales[a] - offsets[a];
            vec gz = g * z;
            linear[a] += gz;
            square[a] += gz * z;
        }
    }
    UNROLLED (a, count) {
        first[a] += vsum(linear[a]);
        *squares += square[a];
    }
}

static void unit_sums(size_t d, const double *scales, const double *offsets, size_t rows,
                      const double *x, const double *pull, const double *slope, double *sums) {
    vec squares = {0};
    for (size_t a = 0; a < d; a += STRIP)
        UNROLLED (fewer, STRIP)
            if (fewer == (a + STRIP > d ? a + STRIP - d : 0))
                input_sums(STRIP - fewer, scales + a, offsets + a, rows, x + a * TILE_STRIDE, pull,
                           slope, sums + a, &squares);
    sums[d] += vsum(squares);
}

DEFINE_KERNELS(lms) = {unit_sums};
