/* The network that a mixture suggests, from which the LMS rule starts. */
#ifndef RBF_PAPERS_LMS_START_H
#define RBF_PAPERS_LMS_START_H

#include "rbf/job.h"

/* A unit for each cluster: its weight is the cluster's, in the targets' own units, and
 * its width the root mean square distance of the cluster's rows. `net` has its basis and tail. */
radial_status lms_start(struct rbf_job *job, struct network *net);

#endif
