/* Screening: which of very many inputs show any bearing on the target, each by itself. */
#ifndef RBF_WARPED_SCREEN_H
#define RBF_WARPED_SCREEN_H

#include "rbf/warped/learner.h"

/* Gives each axis a factor up to 1, in scratch memory, for its first scales, its rates and its
 * priors. It looks at the listed rows alone, so that validation stays honest. */
radial_status screen_axes(radial_context *ctx, const struct layout *layout, const float *cells,
                          const uint32_t *rows, size_t count, double **relevance);

#endif
