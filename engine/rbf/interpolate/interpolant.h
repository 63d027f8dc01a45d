/*
 * The interpolant for one width and ridge: (sign K + ridge / weights) a + P c = y with P'a = 0,
 * where the sign makes K positive definite on those a. Eliminating the anchors leaves a definite
 * system A, and Rippa's formula gives the error at a site that is left out: a_i / (A^-1)_ii.
 */
#ifndef RBF_INTERPOLATE_INTERPOLANT_H
#define RBF_INTERPOLATE_INTERPOLANT_H

#include "rbf/interpolate/panels.h"
#include "rbf/interpolate/sites.h"
#include "rbf/network.h"

struct interpolation {
    struct fit *fit;
    const struct sites *sites;
    enum basis basis;
    enum tail tail;
    const double *units; /* for each input, what a width of 1 is */
    double radius;       /* of the sites, in those units */
    struct anchored rows;
    size_t held; /* the last free sites, which are each left out in turn */
    struct panels matrix;
};

struct interpolant {
    double width, ridge;
    double *weights; /* (sites, in the rows' order, + terms) x outputs */
    double *misses;  /* held x outputs: the target less its prediction */
    double error;    /* their weighted mean square */
    double rounding; /* roughly, of a prediction; INFINITY if there was no solution */
};

/* Sets the problem's `rows` to the chosen sites, and makes room to solve for them. */
radial_status interpolation_prepare(struct interpolation *problem, const size_t *chosen,
                                    size_t count, size_t held);
/* About the largest entry of K, for sites that are up to `reach` widths apart. */
double kernel_size(enum basis basis, double reach);
radial_status fail_overflow(radial_context *ctx);
/* Whether time_limit, on_step or the limit on iterations has ended the search for settings. */
bool choosing_is_over(const struct fit *fit);
/* Completes `out`, whose width, ridge and arrays are set. */
radial_status interpolant_solve(const struct interpolation *problem, struct interpolant *out);

#endif
