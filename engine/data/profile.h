/* The statistics of a view's columns, and the rows that a fit can use. */
#ifndef DATA_PROFILE_H
#define DATA_PROFILE_H

#include "data/view.h"

/* Weighted, over the cells that are present. With none, the mean is NaN and min > max. */
struct profile {
    double mean, variance, min, max;
    double weight;
    size_t missing;
};

/* One profile for each input and target, as packed, in scratch memory. */
radial_status view_profile(radial_context *ctx, const struct view *view, struct profile **out);

static inline bool profile_varies(const struct profile *profile) {
    return profile->min < profile->max;
}

static inline double total_variance(const struct profile *profiles, size_t count) {
    double sum = 0;
    for (size_t a = 0; a < count; a++)
        sum += profiles[a].variance;
    return sum;
}

/* Centres a plain feature, gives it unit variance if `scale`, and brings its profile up to date.
 * Fails if the variance is beyond the range of a double. */
radial_status feature_standardise(radial_context *ctx, struct feature *feature,
                                  struct profile *profile, bool scale);

/* The rows that have a positive weight and a value in each of the `count` needed columns: `data`
 * itself if all do. `incomplete` counts those left out for a missing value. Checks the weights. */
radial_status usable_rows(radial_context *ctx, const radial_dataset *data, const size_t *needed,
                          size_t count, const radial_dataset **out, size_t *incomplete);

#endif
