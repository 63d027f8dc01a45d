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
/* A hint that so many more bytes will follow, which lets the file system take them faster. */
void output_reserve(struct output *output, size_t size);
/* Before the first write. What is not a file of our own then gets its bytes only at the commit. */
radial_status output_allow_rewind(radial_context *ctx, struct output *output);
/* The next write goes over the first bytes. */
radial_status output_rewind(radial_context *ctx, struct output *output);
radial_status output_commit(radial_context *ctx, struct output *output);

#endif
