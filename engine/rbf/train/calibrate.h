/* From a least-squares fit to 0-or-1 columns to the probabilities of classes. */
#ifndef RBF_TRAIN_CALIBRATE_H
#define RBF_TRAIN_CALIBRATE_H

#include "rbf/job.h"

/* Turns the network's outputs into logits. */
radial_status calibrate(struct rbf_job *job, struct network *net);
/* The summed log loss that calibration would leave on a trial. */
radial_status calibrated_loss(radial_context *ctx, const struct trial *trial, double *loss);
/* From a classifier's logits back to the outputs that least squares gave, or else to zeros. */
void uncalibrate(struct network *net);

#endif
