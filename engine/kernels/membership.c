#include "kernels/membership.h"

#include "kernels/vector.h"

static double weigh(size_t d, const double *centre, double beta, const struct tile *tile,
                    double *out) {
    const double *x = tile->x, *w = tile->w;
    vec sum = {0};
    for (size_t t = 0, rows = tile->padded; t < rows; t += STRIP_ROWS) {
        vec distance[STRIP] = {0};
        for (size_t a = 0; a < d; a++)
            UNROLLED (v, STRIP) {
                vec z = load(x + a * TILE_STRIDE + t + v * LANES) - centre[a];
                distance[v] += (vec)((mask)z & INT64_MAX);
            }
        UNROLLED (v, STRIP) {
            vec u = load(w + t + v * LANES) * vexp2(distance[v] * (-M_LOG2E * beta));
            store(out + t + v * LANES, u);
            sum += u;
        }
    }
    return vsum(sum);
}

DEFINE_KERNELS(membership) = {weigh};
