/* Fitting one interpolant to all the sites at once, in cubic time. */
#ifndef RBF_INTERPOLATE_GLOBAL_H
#define RBF_INTERPOLATE_GLOBAL_H

#include "rbf/interpolate/sites.h"
#include "rbf/job.h"

struct global_fit {
    double width, ridge;
    double error;          /* the mean squared leave-one-out error; NAN if none were left out */
    const double **misses; /* for a site left out, its targets less their predictions; else NULL */
};

/* `units` says, for each input, what a width of 1 is. */
radial_status fit_global(struct rbf_job *job, const struct sites *sites, const double *units,
                         struct network *out, struct global_fit *result);
/* The least leave-one-out error on a few hundred of the sites. */
radial_status global_sample_error(struct rbf_job *job, const struct sites *sites,
                                  const double *units, double *error);

#endif
