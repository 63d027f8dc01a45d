/*
 * The error at places between the sites. Leaving one site out measures it only if sites are as far
 * from each other as those places are from them. Along survey tracks they are not. So the kriging
 * variance is taken at probes, which lie on segments between random sites. Where there are gaps,
 * the site nearest to a probe is also predicted without its track: without the slab of sites that
 * lies across the way to the probe, and reaches as far as the probe on either side.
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

/* A few sites get fewer probes, unless they may have gaps. */
radial_status probes_place(struct fit *fit, const struct site_tree *tree, struct probes *out);

/* The least mean squared error to expect in the gaps. Leaving a track out doubles the gap. Halving
 * it again can at best square that error, as a share of the targets' variance, even on an analytic
 * surface: so if tracks do not predict each other, then nothing is known between them. */
radial_status probes_least_error(struct fit *fit, const struct site_tree *tree,
                                 const struct local_rules *rules, const struct probes *probes,
                                 double *out);

#endif
