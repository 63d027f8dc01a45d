/* The outputs of a network in training, on a sample of the rows. */
#ifndef RBF_OUTPUTS_H
#define RBF_OUTPUTS_H

#include "data/view.h"
#include "rbf/network.h"

/* Gives rows x outputs values, in scratch memory. */
radial_status network_outputs(radial_context *ctx, const struct network *net,
                              const struct view *view, double **out);

#endif
