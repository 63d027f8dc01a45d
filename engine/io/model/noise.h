/* A network's ranges and intervals, to and from its file. */
#ifndef IO_MODEL_NOISE_H
#define IO_MODEL_NOISE_H

#include "io/model/models.h"

void write_noise(struct writer *w, const radial_rbf *net);
/* Into a finished network. */
radial_status read_noise(radial_context *ctx, const radial_value *root, radial_rbf *net);

#endif
