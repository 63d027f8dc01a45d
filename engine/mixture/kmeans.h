/* What the methods that place centres share. */
#ifndef MIXTURE_KMEANS_H
#define MIXTURE_KMEANS_H

#include "kmeans/kmeans.h"
#include "mixture/job.h"

/* The method's result: see components_of_centres. */
radial_status finish_centres(struct mixture_job *job, size_t k, const double *means, double error,
                             struct components *out);

#endif
