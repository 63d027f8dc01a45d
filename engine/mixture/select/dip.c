#include "mixture/select/dip.h"

#include <math.h>
#include <stdlib.h>

enum { POINTS = 9, STEEPEST = 10 /* twice the log of the greatest ratio of a slope's ends */ };

double dip_depth(const struct dip *dip, double sd) {
    double length = fabs(dip->to - dip->from);
    double width = DIP_SPAN * fmax(fmin(sd, length / 3) / 2, dip->rounding) / length;
    double kernel[DIP_BINS];
    for (int i = 0; i < DIP_BINS; i++)
        kernel[i] = exp(-fmin(i * i / (2 * fmax(width * width, 1)), 50));
    double density[POINTS] = {0};
    for (int p = 0; p < POINTS; p++)
        for (int i = 0; i < DIP_BINS; i++)
            density[p] +=
                dip->bins[i] * kernel[abs(DIP_SPAN / 2 + p * DIP_SPAN / (POINTS - 1) - i)];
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

/* The log-likelihood ratio for a stretch of bins holding less than `ratio` times a rim's density.
 */
static double deficit(double count, double width, double rim_count, double rim_width,
                      double ratio) {
    double expected = (count + rim_count) * ratio * width / (ratio * width + rim_width);
    if (count >= expected)
        return 0;
    return (count > 0 ? count * log(count / expected) : 0) +
           rim_count * log(rim_count / (count + rim_count - expected));
}

double dip_evidence(const struct dip *dip, double ratio) {
    static const int rims[] = {3, 6, 12, 18};
    double below[DIP_BINS + 1] = {0};
    for (int i = 0; i < DIP_BINS; i++)
        below[i + 1] = below[i] + dip->bins[i];
    double step = 4 * DIP_SPAN * dip->rounding / fabs(dip->to - dip->from);
    int narrowest = (int)fmin(fmax(ceil(step), 1), DIP_SPAN / 2.0);
    double most = 0;
    for (int first = DIP_SPAN / 2 + 1; first < 3 * DIP_SPAN / 2; first++)
        for (int end = first + narrowest; end <= 3 * DIP_SPAN / 2; end++) {
            double count = below[end] - below[first];
            double sides[2] = {0};
            for (int side = 0; side < 2 && (side == 0 || sides[0] > most); side++)
                for (size_t i = 0; i < sizeof rims / sizeof *rims; i++) {
                    int width = rims[i] > narrowest ? rims[i] : narrowest;
                    int from = side ? end : first > width ? first - width : 0;
                    int to = !side ? first : end + width < DIP_BINS ? end + width : DIP_BINS;
                    sides[side] =
                        fmax(sides[side], deficit(count, end - first, below[to] - below[from],
                                                  to - from, ratio));
                }
            most = fmax(most, fmin(sides[0], sides[1]));
        }
    return most;
}

/* The log-likelihood of the bins between the places, for a density in proportion to `heights`. */
static double fit_of(const double *bins, const double heights[DIP_SPAN + 1]) {
    double count = 0;
    double total = 0;
    double sum = 0;
    for (int i = 0; i <= DIP_SPAN; i++) {
        count += bins[i];
        total += heights[i];
        sum += bins[i] > 0 ? bins[i] * log(heights[i]) : 0;
    }
    return count > 0 ? sum - count * log(total) : 0;
}

double level_evidence(const struct dip *dip, const double weights[2], const double sds[2],
                      double most_rows) {
    const double *bins = dip->bins + DIP_SPAN / 2;
    double length = fabs(dip->to - dip->from);
    int seam = (int)(DIP_SPAN * sds[0] / (sds[0] + sds[1]));
    double counts[2] = {0};
    double heights[DIP_SPAN + 1];
    for (int i = 0; i <= DIP_SPAN; i++) {
        counts[i > seam] += bins[i];
        heights[i] = 1e-300;
        for (int side = 0; side < 2; side++) {
            double z = ((double)i / DIP_SPAN - side) * length / sds[side];
            heights[i] += weights[side] * length / sds[side] * exp(-z * z / 2);
        }
    }
    double gaussian = fit_of(bins, heights);
    for (int i = 0; i <= DIP_SPAN; i++)
        heights[i] = i > seam ? counts[1] / (DIP_SPAN - seam) : counts[0] / (seam + 1);
    double level = fit_of(bins, heights);
    for (int slope = -STEEPEST; slope <= STEEPEST; slope++) {
        double ratio = exp(slope / 2.0 / DIP_SPAN);
        heights[0] = 1;
        for (int i = 1; i <= DIP_SPAN; i++)
            heights[i] = heights[i - 1] * ratio;
        level = fmax(level, fit_of(bins, heights));
    }
    return (level - gaussian) * fmin(1, most_rows / (counts[0] + counts[1]));
}
