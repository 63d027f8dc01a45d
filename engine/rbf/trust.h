/* How far a trained network can be trusted, from the errors that it made in its trial. */
#ifndef RBF_TRUST_H
#define RBF_TRUST_H

#include "rbf/fit.h"
#include "rbf/model.h"

/* Turns a fit to 0-or-1 columns into the logits of calibrated probabilities. */
radial_status calibrate(struct rbf_job *job, struct network *net);

/* The `spread` and `powers` of struct radial_rbf, for the job's inputs and standardised targets.
 * The spread has no outputs if nothing is known of the errors on new rows. */
radial_status measure_spread(struct rbf_job *job, const struct network *net, struct network *spread,
                             double **powers);

#endif
