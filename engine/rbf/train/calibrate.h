/* Temperature scaling: the last step from a classifier's outputs to its probabilities. */
#ifndef RBF_TRAIN_CALIBRATE_H
#define RBF_TRAIN_CALIBRATE_H

#include "rbf/job.h"

/* Turns a network's outputs, be they logits or a least-squares fit to 0-or-1 columns, into logits
 * that suit the held-out rows. The same is done to their predictions. */
radial_status scale_temperature(radial_context *ctx, bool are_logits, struct held_out *held_out,
                                struct network *net);
/* The same for the result of the job's method. */
radial_status calibrate(struct rbf_job *job, struct network *net);

#endif
