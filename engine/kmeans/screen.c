#include "kmeans/screen.h"

#include <float.h>
#include <math.h>

radial_status screen_prepare(radial_context *ctx, size_t k, size_t d, const double *centres,
                             struct screen *out) {
    size_t lanes = round_up(k, MAX_LANES);
    double *exact = SCRATCH(ctx, double, (d * lanes + k * (d + 1) / 2 + 1));
    TRY(ctx->status);
    float *singles = (float *)(exact + d * lanes);
    float *halves = singles + k * d;
    double largest = 1e-150;
    for (size_t i = 0; i < k * d; i++)
        largest = fabs(centres[i]) > largest ? fabs(centres[i]) : largest;
    *out = (struct screen){k,       d,      1 / largest, (float)(d + 12) * FLT_EPSILON / 2,
                           singles, halves, lanes,       exact};
    for (size_t j = 0; j < k; j++) {
        double squares = 0;
        for (size_t a = 0; a < d; a++) {
            double scaled = centres[j * d + a] * out->unit;
            exact[a * lanes + j] = centres[j * d + a];
            singles[j * d + a] = (float)scaled;
            squares += scaled * scaled;
        }
        halves[j] = (float)(squares * (0.5 - out->rounding));
    }
    return RADIAL_OK;
}
