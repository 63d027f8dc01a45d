/* How a table as users have it becomes the numbers that a network is trained on. */
#ifndef RBF_ENCODING_H
#define RBF_ENCODING_H

#include "rbf/job.h"
#include "rbf/model.h"

/* Sets the network's `inputs` and `targets`, and the job's view, profiles and kind of task. */
radial_status encode(struct rbf_job *job, const radial_dataset *data, bool scale, radial_rbf *net);

#endif
