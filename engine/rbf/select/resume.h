/* Continuing a network that least squares did not make: a classifier, or one with warps. */
#ifndef RBF_SELECT_RESUME_H
#define RBF_SELECT_RESUME_H

#include "rbf/job.h"

/* The method by which to continue job->init, in place of `asked`.
 *
 * The default keeps the units and warps of such a network. A linear model on the units' activations
 * and the inputs corrects its outputs, as far as validation advises, and becomes part of its
 * weights. For any other method, job->init becomes a start for least squares. */
rbf_method *resume_or_restart(struct rbf_job *job, rbf_method *asked);

#endif
