/* Prepares centres for the kernel that finds each row's nearest. */
#ifndef KMEANS_SCREEN_H
#define KMEANS_SCREEN_H

#include "core/context.h"
#include "kernels/nearest.h"

/* In scratch memory. The centres are k x d. */
radial_status screen_prepare(radial_context *ctx, size_t k, size_t d, const double *centres,
                             struct screen *out);

#endif
