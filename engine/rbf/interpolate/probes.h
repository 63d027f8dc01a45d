/*
 * The error at places between the sites. Leaving one site out measures it only if sites are as far
 * from each other as those places are from them. Along survey tracks they are not. So the kriging
 * variance is taken at probes, which lie on segments between random sites. Where there are gaps it
 * is calibrated by predicting the site nearest to a probe without its track: without the slab of
 * sites that lies across the way to the probe, and reaches as far as the probe on either side.
 */
#ifndef RBF_INTERPOLATE_PROBES_H
#define RBF_INTERPOLATE_PROBES_H

#include "rbf/interpolate/local.h"

struct probes {
    size_t count;
    double *x;              /* count x d, in the tree's units */
    double median_distance; /* to the nearest site */
    bool finds_gaps; /* they are much farther from the sites than those are from each other */
};

/* The tree is of `sites` times `scales`. A seed gives the same places at any scales. Fewer
 * sites than `count` get fewer probes, unless they may have gaps. */
radial_status probes_place(struct fit *fit, const struct site_tree *tree, const struct sites *sites,
                           const double *scales, size_t count, struct probes *out);

/* What the sites that are left out show. Without any, `squares` is 0 and `calibration` is 1. */
struct left_out {
    double squares;     /* their mean squared error */
    double calibration; /* that over their mean kriging variance */
    double typical;     /* the same for a typical one, which a few hard places do not sway */
};

/* Both of these make about a hundred local fits. `menu` may be NULL, for the full one. */
radial_status probes_leave_out(struct fit *fit, const struct site_tree *tree,
                               const struct local_rules *rules, const struct menu *menu,
                               const struct probes *probes, struct left_out *out);
/* The kriging variances at the first *count probes, in scratch memory, for each output. */
radial_status probes_variances(struct fit *fit, const struct site_tree *tree,
                               const struct local_rules *rules, const struct menu *menu,
                               const struct probes *probes, double **variances, size_t *count);

/* The mean squared error to expect across gaps, where the mean kriging variance is `variance`. */
double error_across_gaps(const struct left_out *left_out, double variance);

#endif
