/* How the learners see the inputs: each is cut into segments at its quantiles, or left straight. */
#ifndef RBF_WARPED_AXES_H
#define RBF_WARPED_AXES_H

#include "kernels/batch.h"
#include "rbf/job.h"
#include "rbf/warped/constants.h"

struct axes {
    size_t d, curved;  /* the curved axes come first */
    size_t *inputs;    /* which of the job's inputs each axis is */
    double *variances; /* of each z, at first */

    /* A curved axis z is piecewise linear in its input. */
    size_t *segments;
    double *knots; /* curved x (MOST_SEGMENTS + 1) */
    float *rises;  /* curved x MOST_SEGMENTS: of z over each segment, at first */
    float *passed; /* likewise: the mean part of the segment that lies below a row */

    /* A straight axis is z = gain x, from low to high. These have d entries. */
    double *gains;
    float *low, *high;

    /* A packed row holds a place among the knots, or z, for each axis; then the targets, or the
     * number of the class; then its weight; then what is added to its outputs, if anything. */
    size_t targets, offsets, width;
};

/* With `may_curve`, only inputs of two values stay straight. */
radial_status axes_new(const struct rbf_job *job, bool may_curve, bool has_offsets,
                       struct axes *out);

/* Room for packed rows, in scratch memory. */
static inline float *packed_rows_new(radial_context *ctx, const struct axes *axes, size_t rows) {
    return SCRATCH(ctx, float, (rows * axes->width + SINGLES_PADDING));
}

/* Packs the listed rows (NULL: the first `count`) of a view with the job's columns, less offsets.
 */
radial_status axes_pack(radial_context *ctx, const struct axes *axes, const struct view *view,
                        const size_t *rows, size_t count, float *out);

#endif
