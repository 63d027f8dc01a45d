/* A model file as a tree of values. An array that holds only numbers, or nothing, is one value. */
#ifndef IO_MODEL_DOCUMENT_H
#define IO_MODEL_DOCUMENT_H

#include "core/context.h"

/* Parses the text in place, and checks its format, version and checksum. Four NULs must follow it.
 * The tree is in scratch memory, and points into the text. */
radial_status document_read(radial_context *ctx, char *text, size_t size,
                            const radial_value **root);

#endif
