/* Continuing a network that least squares did not make: a classifier, or one with warps. */
#ifndef RBF_SELECT_RESUME_H
#define RBF_SELECT_RESUME_H

#include "rbf/job.h"

/* Keeps the units and warps of job->init. A linear model on the units' activations and the inputs
 * corrects its outputs, as far as validation advises, and becomes part of its weights. */
rbf_method resume_training;

#endif
