/* Fitting a surface of patches. */
#ifndef RBF_INTERPOLATE_PATCHES_H
#define RBF_INTERPOLATE_PATCHES_H

#include "rbf/interpolate/probes.h"
#include "rbf/job.h"

/* Sets the job's surface, and makes `out` the network without units that carries it. The tree is
 * of the job's inputs times `scales`. `between` may be NULL, unless there are gaps between the
 * sites. `error` receives the mean squared leave-one-out error. */
radial_status fit_patches(struct rbf_job *job, const struct site_tree *tree, const double *scales,
                          const struct local_rules *rules, const struct probe_errors *between,
                          struct network *out, double *error);

#endif
