/* The outputs of a network in training, on a sample of the rows. */
#ifndef RBF_TRAIN_OUTPUTS_H
#define RBF_TRAIN_OUTPUTS_H

#include "rbf/job.h"

/* Gives rows x outputs values, in scratch memory. */
radial_status network_outputs(radial_context *ctx, const struct network *net,
                              const struct view *view, double **out);

/* Gives units x rows values, likewise. */
radial_status network_activations(radial_context *ctx, const struct network *net,
                                  const struct view *view, double **out);

/* Stands a sample of the training rows in for the job's held-out rows. */
radial_status stand_in_training_rows(struct rbf_job *job, const struct network *net);

#endif
