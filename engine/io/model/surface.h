/* The member "surface" of a network's file. */
#ifndef IO_MODEL_SURFACE_H
#define IO_MODEL_SURFACE_H

#include "io/model/reader.h"
#include "io/model/writer.h"

/* Both do nothing if there is none. The network that is read into must be finished. */
void write_surface(struct writer *w, const radial_rbf *net);
radial_status read_surface(radial_context *ctx, const radial_value *root, radial_rbf *net);

#endif
