/*
 * A model file as a JSON tree. Nearly all of a file is arrays of numbers, which jansson would read
 * ten times slower and into five times the memory, beyond the reach of the context's limit. So they
 * are lifted out first, and in the tree each one is left as [its first place, its length].
 */
#ifndef IO_MODEL_DOCUMENT_H
#define IO_MODEL_DOCUMENT_H

#include "core/context.h"

#include <jansson.h>

struct document {
    json_t *root;
    double *numbers;
};

/* Parses the text, which a NUL must follow, and checks its format, version and checksum.
 * The result lasts as scratch memory does. */
radial_status document_read(radial_context *ctx, const char *text, size_t size,
                            struct document *out);

/* NULL unless the node, which may be NULL, was an array of numbers or an empty one. */
const double *document_numbers(const struct document *document, const json_t *node, size_t *count);

#endif
