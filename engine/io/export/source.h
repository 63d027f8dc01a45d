/* The parts that exported C files have in common. Users' text goes only into string literals. */
#ifndef IO_EXPORT_SOURCE_H
#define IO_EXPORT_SOURCE_H

#include "features/schema.h"
#include "io/printer.h"

/* Opens the file, and prints the comment that `usage` completes and the names of the inputs. */
radial_status source_begin(radial_context *ctx, const char *path, const char *usage,
                           struct schema inputs, struct printer *out);

void source_constant(struct printer *printer, const char *name, size_t value);
/* A static array. An empty one gets a zero, since C has none. */
void source_numbers(struct printer *printer, const char *name, const double *values, size_t count);
/* An array that `declaration` begins, ending in a null pointer. */
void source_texts(struct printer *printer, const char *declaration, const char *const *texts,
                  size_t count);

#endif
