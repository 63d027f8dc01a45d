/* Writing many items: blocks of them are rendered in parallel. */
#ifndef IO_BLOCKS_H
#define IO_BLOCKS_H

#include "io/output.h"

struct rendering {
    size_t count;
    size_t item_bytes; /* at most */
    /* Runs on any thread, and returns the end of what it wrote. */
    char *(*render)(const void *job, size_t first, size_t count, char *to);
    const void *job;
    bool even; /* every item takes all of item_bytes */
};

/* Adds the number of bytes to `written`, if that is not NULL. */
radial_status write_blocks(radial_context *ctx, struct output *output, struct rendering items,
                           size_t *written);

#endif
