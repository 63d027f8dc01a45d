/* From learners to the network that they make together. */
#ifndef RBF_WARPED_UNWARP_H
#define RBF_WARPED_UNWARP_H

#include "rbf/warped/learner.h"

/* The mean of `count` learners with these parameters, on the job's inputs, in scratch memory. Each
 * learner has a warp, and their curves make one more, which has no units. */
radial_status learners_network(radial_context *ctx, const struct layout *layout,
                               float *const *values, size_t count, struct network *out);

#endif
