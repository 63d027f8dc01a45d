/* Fitting one interpolant to all the sites at once, in cubic time. */
#ifndef RBF_INTERPOLATE_GLOBAL_H
#define RBF_INTERPOLATE_GLOBAL_H

#include "rbf/interpolate/interpolant.h"
#include "rbf/job.h"

struct global_job {
    struct rbf_job *job;
    const struct sites *sites;
    double *units; /* for each input, what a width of 1 is */
    /* What the options leave open. The kernel is the multiquadric or the Gaussian. */
    struct choices {
        bool kernel, width, ridge;
    } chooses;
};

struct global_fit {
    double width, ridge;
    double error;    /* the mean squared leave-one-out error; NAN if none were left out */
    double **misses; /* for a site left out, its targets less their predictions; else NULL */
};

radial_status fit_global(const struct global_job *job, struct network *out,
                         struct global_fit *result);
/* The least variance (see interpolant.h) that any setting has on the chosen sites. */
radial_status global_variance(const struct global_job *job, const size_t *chosen, size_t count,
                              double *variance);
/* The root mean square distance of the rows from their mean; 1 if they all lie on it. */
double radius_in_units(const struct rbf_job *job, const double *units);

#endif
