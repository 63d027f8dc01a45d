/* Whether an interpolant's inputs share a unit of distance. */
#ifndef RBF_INTERPOLATE_SCALING_H
#define RBF_INTERPOLATE_SCALING_H

#include "rbf/interpolate/local.h"
#include "rbf/job.h"

/* Replaces `units`, which are all 1, by each input's unit of distance. Where the sites have too
 * many inputs for patches, `rules` is NULL. */
radial_status choose_units(struct rbf_job *job, const struct sites *sites,
                           const struct local_rules *rules, double *units);

/* Sets the scales 1 / units, times the factor that gives the sites a radius of 1, and returns that.
 */
double scales_of_units(const struct rbf_job *job, const double *units, double *scales);

#endif
