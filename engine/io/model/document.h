/* A model file as a tree of values. An array that holds only numbers, or nothing, is one value. */
#ifndef IO_MODEL_DOCUMENT_H
#define IO_MODEL_DOCUMENT_H

#include "core/context.h"

/* Parses the text, and checks its format, version and checksum. The tree is in scratch memory. */
radial_status document_read(radial_context *ctx, const char *text, size_t size,
                            const radial_value **root);

#endif
