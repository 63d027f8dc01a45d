/* Whether a network has left structure in the data, without fitting a larger one. */
#ifndef RBF_SELECT_NEIGHBOURS_H
#define RBF_SELECT_NEIGHBOURS_H

#include "rbf/job.h"

/* Noise is independent from row to row, so errors that correlate with those of the nearest row are
 * signal. `rows` are gathered, and in random order. */
radial_status errors_cluster(const struct rbf_job *job, const struct view *rows,
                             const struct network *net, bool *out);

#endif
