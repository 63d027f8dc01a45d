/*
 * The interpolant for one width and ridge: (sign K + ridge / weights) a + P c = y with P'a = 0,
 * where the sign makes K positive definite on those a. Eliminating the anchors leaves a definite
 * system A of order n. The restricted likelihood of an output is greatest where
 *
 *     variance = |A|^(1/n) y' A^-1 y / n
 *
 * is least: that is the geometric mean of the variances of predicting each site from those before.
 * Rippa's formula gives the error at a site that is left out: a_i / (A^-1)_ii.
 */
#ifndef RBF_INTERPOLATE_INTERPOLANT_H
#define RBF_INTERPOLATE_INTERPOLANT_H

#include "rbf/interpolate/panels.h"
#include "rbf/interpolate/sites.h"
#include "rbf/network.h"

/* In log-likelihood. Smoothing must be 20 times as likely, or the data is passed through. */
enum { SMOOTHING_PENALTY = 3 };

/* Of the targets' spread: the rounding that chosen settings may cause, and that given ones may. */
static const double CHOSEN_ROUNDING = 1e-9, GIVEN_ROUNDING = 1e-6;

struct setting {
    enum basis basis;
    double width;    /* for a patch, over its radius, unless the options fix it */
    double softness; /* what is added to the option's ridge, over the kernel's size */
};

struct interpolation {
    struct fit *fit;
    const struct sites *sites;
    enum basis basis;
    enum tail tail;
    const double *units; /* for each input, what a width of 1 is */
    double radius;       /* of the sites, in those units */
    double ridge;        /* the option's, or 0 */
    struct anchored rows;
    size_t held; /* the last free sites, which are each left out in turn */
    struct panels matrix;
    double *diagonal; /* of its inverse, at those sites */
};

struct interpolant {
    struct setting setting;
    double ridge;
    double *weights; /* (sites, in the rows' order, + terms) x outputs */
    double variance; /* the geometric mean over the outputs; 1 if the tail is too short for one */
    double pivot;    /* a typical one among the last, over the kernel's size */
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
/* Completes `out`, whose setting is given and whose weights have room. */
radial_status interpolant_solve(const struct interpolation *problem, struct interpolant *out);
/* For the interpolant that was solved last: points each held site's entry of `misses` at its
 * targets less their predictions, and gives their weighted mean square, or NAN if there are none.
 */
radial_status interpolant_leave_out(const struct interpolation *problem,
                                    const struct interpolant *solved, double **misses,
                                    double *error);

#endif
