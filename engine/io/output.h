/* Writing a file so that its path holds the old contents or the new, whole, whatever happens. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "core/context.h"
#include "radial/files.h"

/* "-" is standard output. It, a pipe or a device is written as it stands. Freeing `pool` before the
 * commit discards what was written. NULL on failure.
 */
struct output *output_open(radial_context *ctx, struct pool *pool, const char *path);
radial_status output_write(radial_context *ctx, struct output *output, const void *bytes,
                           size_t size);
/* Passes over the next `size` bytes, which output_fill is to write, and gives their offset. False
 * if the output can only be written in order. */
bool output_reserve(struct output *output, size_t size, size_t *offset);
/* Runs on any thread. output_check reports its failure, or a cancellation. */
void output_fill(struct output *output, const void *bytes, size_t size, size_t offset);
radial_status output_check(radial_context *ctx, const struct output *output);
/* Before the first write. What is not a file of our own then gets its bytes only at the commit. */
radial_status output_allow_rewind(radial_context *ctx, struct output *output);
/* The next write goes over the first bytes. */
radial_status output_rewind(radial_context *ctx, struct output *output);
radial_status output_commit(radial_context *ctx, struct output *output);

#endif
