/* What a finished regression network learns of its target's range and of its own errors. */
#ifndef RBF_INTERVALS_FIT_H
#define RBF_INTERVALS_FIT_H

#include "rbf/job.h"
#include "rbf/model.h"

/* Sets the network's `ranges` and `noise`. It gets no intervals if nothing is known of its errors
 * on new rows. */
radial_status intervals_fit(struct rbf_job *job, radial_rbf *net);

/* The parts of that. `rows` is gathered, and its inputs are as rbf_view has them. */
radial_status ranges_fit(struct rbf_job *job, radial_rbf *net);
/* What unknown inputs and later times add to the noise, and the balls that cover the rows. */
radial_status cover_fit(const struct rbf_job *job, const struct view *rows, radial_rbf *net);
/* outputs x rows, in scratch memory. */
radial_status predict_rows(radial_context *ctx, const radial_rbf *net, const struct view *rows,
                           double **out);
/* Marks the `most` largest of scores that are at least 0, and spoils them. */
void mark_largest(double *scores, size_t count, size_t most, bool *marks);

#endif
