/*
 * The error at places between the sites. Leaving one site out measures it only if sites are as far
 * from each other as those places are from them. Along survey tracks they are not. So the kriging
 * variance is taken at probes, which lie on segments between random sites, and is calibrated by
 * leaving out the site nearest to each probe together with all that are as near to it as the probe.
 */
#ifndef RBF_INTERPOLATE_PROBES_H
#define RBF_INTERPOLATE_PROBES_H

#include "rbf/interpolate/local.h"

struct probe {
    double x[PATCH_INPUTS];
    double distance;
    uint32_t nearest;
};

struct probes {
    size_t count;
    struct probe *probes;
    bool finds_gaps; /* they are much farther from the sites than those are from each other */
};

/* The tree is of `sites` times `scales`. A seed gives the same places at any scales. */
radial_status probes_place(struct fit *fit, const struct site_tree *tree, const struct sites *sites,
                           const double *scales, size_t count, struct probes *out);

struct probe_errors {
    size_t count;     /* of the probes that could be used; if 0, the rest is not set */
    double *misses;   /* count x outputs: errors like those to be expected at the probes */
    double *ratios;   /* the same over their kriging deviations */
    double mean;      /* the mean squared error */
    double geometric; /* its geometric mean, which a few hard places do not sway */
};

radial_status probes_measure(struct fit *fit, const struct site_tree *tree,
                             const struct local_rules *rules, const struct probes *probes,
                             struct probe_errors *out);

#endif
