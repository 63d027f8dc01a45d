#include "mixture/select/valley.h"

#include <math.h>
#include <stdlib.h>

enum { POINTS = 9 };

double valley_depth(const struct valley *valley, double sd, double rounding) {
    double length = fabs(valley->to - valley->from);
    double width = VALLEY_SPAN * fmax(fmin(sd, length / 3) / 2, rounding) / length;
    double kernel[VALLEY_BINS];
    for (int i = 0; i < VALLEY_BINS; i++)
        kernel[i] = exp(-fmin(i * i / (2 * fmax(width * width, 1)), 50));
    double density[POINTS] = {0};
    for (int p = 0; p < POINTS; p++)
        for (int i = 0; i < VALLEY_BINS; i++)
            density[p] +=
                valley->bins[i] * kernel[abs(VALLEY_SPAN / 2 + p * VALLEY_SPAN / (POINTS - 1) - i)];
    double depth = 0;
    for (int p = 1; p < POINTS - 1; p++) {
        double sides[2] = {0};
        for (int other = 0; other < POINTS; other++)
            sides[other > p] = fmax(sides[other > p], other == p ? 0 : density[other]);
        double rim = fmin(sides[0], sides[1]);
        /* Smoothed by a Gaussian, a Poisson count has 1 / sqrt(2) of its mean for a variance. */
        depth = fmax(depth, (rim - density[p]) / sqrt((rim + density[p]) * M_SQRT1_2 + 1e-9));
    }
    return depth;
}
