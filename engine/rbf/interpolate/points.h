/* The rows that a surface can go through. */
#ifndef RBF_INTERPOLATE_POINTS_H
#define RBF_INTERPOLATE_POINTS_H

#include "rbf/job.h"

/* Before encoding: skips the rows that lack a coordinate and, unless a ridge is given, those whose
 * target is gross or a code for "no data". Each kind has a note. */
radial_status keep_usable_points(struct rbf_job *job, const radial_dataset *data,
                                 const radial_dataset **out);

#endif
