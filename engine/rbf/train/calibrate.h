/* Temperature scaling: the last step from a classifier's outputs to its probabilities. */
#ifndef RBF_TRAIN_CALIBRATE_H
#define RBF_TRAIN_CALIBRATE_H

#include "rbf/job.h"

/* Turns the outputs, be they logits or a least-squares fit to 0-or-1 columns, into logits that suit
 * the held-out rows. */
radial_status calibrate(struct rbf_job *job, struct network *net);

#endif
