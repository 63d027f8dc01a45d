/* A model's columns, to and from an array in its file. */
#ifndef IO_MODEL_FIELDS_H
#define IO_MODEL_FIELDS_H

#include "features/schema.h"
#include "io/model/models.h"

void write_schema(struct writer *w, const char *name, struct schema schema);
radial_status read_schema(radial_context *ctx, const radial_value *root, const char *name,
                          struct pool *pool, struct schema *out);

#endif
