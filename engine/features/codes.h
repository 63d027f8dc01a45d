/* Whole numbers that are really names, such as postcodes and the numbers of shops. */
#ifndef FEATURES_CODES_H
#define FEATURES_CODES_H

#include "data/labels.h"
#include "data/view.h"

/* The distinct values of a column of the view's rows if they act on its targets as codes do, and
 * else none. In scratch memory. */
radial_status codes_find(radial_context *ctx, const struct view *view, const struct column *column,
                         struct labels *out);

#endif
