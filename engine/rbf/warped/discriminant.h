/* Fisher's linear discriminant, as the start of a linear learner of many classes. With a few rows
 * to a class, it estimates the boundaries better than the log loss does. */
#ifndef RBF_WARPED_DISCRIMINANT_H
#define RBF_WARPED_DISCRIMINANT_H

#include "rbf/warped/learner.h"

/* Sets the slopes among `values` to W^-1 m_k, and takes m_k' W^-1 m_k / 2 off each bias. m_k is the
 * mean of class k among the listed rows, and W the covariance within the classes. */
radial_status start_at_discriminant(radial_context *ctx, const struct layout *layout,
                                    const float *cells, const uint32_t *rows, size_t count,
                                    float *values);

#endif
