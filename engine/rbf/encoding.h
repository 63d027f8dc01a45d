/* How a table as users have it becomes the numbers that a network is trained on. */
#ifndef RBF_ENCODING_H
#define RBF_ENCODING_H

#include "rbf/job.h"
#include "rbf/model.h"

/* Whether the options ask for a network to which the formula of radial_rbf_parameters applies. */
bool asks_for_plain_network(const radial_rbf_options *options);

/* Sets the network's `inputs` and `targets`, and the job's view, profiles and kind of task. */
radial_status encode(struct rbf_job *job, const radial_dataset *data, bool scale, radial_rbf *net);

#endif
