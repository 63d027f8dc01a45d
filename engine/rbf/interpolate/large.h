/* From a tree of sites to a finished surface, its error estimates and its report. */
#ifndef RBF_INTERPOLATE_LARGE_H
#define RBF_INTERPOLATE_LARGE_H

#include "rbf/interpolate/probes.h"
#include "rbf/job.h"

/* Mean squared errors. */
struct expected_errors {
    double at_sites; /* leaving one out; NAN if none could be */
    double between;  /* at the probes; 0 if unknown */
};

/* For probes that find gaps: widens the surface's intervals there, and gives the error. */
radial_status allow_for_gaps(struct fit *fit, const struct site_tree *tree,
                             const struct local_rules *rules, const struct probes *probes,
                             struct surface *surface, double *error);

/* Sets the job's surface, and makes `out` the network without units that carries it. The tree is
 * of the job's inputs times `scales`. */
radial_status fit_surface(struct rbf_job *job, const struct site_tree *tree, const double *scales,
                          const struct local_rules *rules, const struct probes *probes,
                          struct network *out, struct expected_errors *errors);

#endif
