/* What a method of fitting mixtures is given, and the methods. */
#ifndef MIXTURE_JOB_H
#define MIXTURE_JOB_H

#include "core/fit.h"
#include "core/options.h"
#include "data/profile.h"
#include "mixture/components.h"
#include "radial/mixture.h"

struct mixture_job {
    radial_mixture_options options;
    struct fit fit;
    /* The inputs, centred and perhaps scaled; everything below is in its units. Every row has a
     * positive weight. Only methods that take missing cells meet any, and only those that place
     * centres meet constant columns. */
    struct view view;
    struct profile *profiles;
    size_t k;               /* from `k` or `init`, and at most the distinct rows; 0: to be chosen */
    double log_jacobian;    /* turns a mean log density into the data's own units */
    struct components init; /* means is NULL without one; covariances is NULL if only means */
    bool plain; /* `method`, `covariance` or `criterion` is given: one Gaussian for each cluster */
};

/* Leaves the result in scratch memory. Unless the job is plain it may group its components and add
 * a background; `k` and `max_k` then count the clusters. The options have been checked. */
typedef radial_status mixture_method(struct mixture_job *job, struct components *out);

mixture_method fit_harmony, fit_em, fit_kmeans, fit_byy, fit_competitive, fit_sbc, fit_lbfc;

/* For other methods to end with: plain EM from `c` to `c`, in its shape, without counting steps. */
radial_status em_polish(struct mixture_job *job, struct components *c);

#endif
