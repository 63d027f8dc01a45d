#include "mixture/em/student.h"

#include <math.h>

#define LEAST_DOF 2.0
#define MOST_DOF 1e4

double log_gamma(double x) {
    int sign = 0;
    return lgamma_r(x, &sign);
}

static double digamma(double x) {
    double sum = 0;
    while (x < 10)
        sum -= 1 / x++;
    double s = 1 / (x * x);
    return sum + log(x) - 0.5 / x - s * (1.0 / 12 - s * (1.0 / 120 - s / 252));
}

double tails_peak(double dof, size_t d) {
    double half = (double)d / 2;
    return log_gamma(dof / 2 + half) - log_gamma(dof / 2) - half * log(dof / 2);
}

double tails_misfit(double dof, size_t d) {
    return 1 + digamma((dof + (double)d) / 2) - digamma(dof / 2);
}

/* What a row tells about 1 / dof when the scale is unknown too; exact as dof or d grows. */
static double information(double dof, size_t d) {
    double share = dof / (dof + (double)d);
    return (double)(d * (d + 2)) / 2 * share * share;
}

double tails_improve(double dof, size_t d, double excess) {
    double step = dof * dof * excess / 2 / information(dof, d);
    double inverse = 1 / dof + fmin(fmax(step, -0.75 / dof), 0.1);
    return fmin(fmax(1 / inverse, LEAST_DOF), MOST_DOF);
}

bool tails_matter(double dof, size_t d, double rows) {
    return dof < MOST_DOF && rows * information(dof, d) / (dof * dof) > log(rows);
}
