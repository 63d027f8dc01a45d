/* Each part of a model, to and from its members in a file. doc/model-files.md has the format.
 * The readers check kinds and sizes, and leave values to the model. */
#ifndef IO_MODEL_MODELS_H
#define IO_MODEL_MODELS_H

#include "io/model/reader.h"
#include "io/model/writer.h"

void write_mixture(struct writer *w, const radial_mixture *mix);
radial_status read_mixture(radial_context *ctx, const radial_value *root, radial_mixture **out);

void write_rbf(struct writer *w, const radial_rbf *net);
radial_status read_rbf(radial_context *ctx, const radial_value *root, radial_rbf **out);

#endif
