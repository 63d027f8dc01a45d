#include "mixture/job.h"

#include <string.h>

radial_status refuse_shapes(struct mixture_job *job) {
    const char *shape = job->options.covariance;
    if (shape && strcmp(shape, "auto") != 0 && strcmp(shape, "spherical") != 0)
        TRY(REFUSE_OPTIONS(job, "covariance"));
    return REFUSE_OPTIONS(job, "ridge", "clip", "safeguards");
}
