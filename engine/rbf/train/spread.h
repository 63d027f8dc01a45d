/* The widths of a network's intervals, from the errors that it made in its trial. */
#ifndef RBF_TRAIN_SPREAD_H
#define RBF_TRAIN_SPREAD_H

#include "rbf/job.h"

/* The `spread` and `powers` of struct radial_rbf, for the job's inputs and standardised targets.
 * The spread has no outputs if nothing is known of the errors on new rows. */
radial_status measure_spread(struct rbf_job *job, const struct network *net, struct network *spread,
                             double **powers);

#endif
