/* Whether an interpolant's inputs share a unit of distance. */
#ifndef RBF_INTERPOLATE_SCALING_H
#define RBF_INTERPOLATE_SCALING_H

#include "rbf/interpolate/global.h"

/* Replaces the job's `units`, which are all 1, by each input's unit of distance. */
radial_status choose_units(const struct global_job *job);

#endif
