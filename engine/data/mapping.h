/* A file mapped into memory, whose cells columns may use as they lie. */
#ifndef DATA_MAPPING_H
#define DATA_MAPPING_H

#include "core/context.h"

#include <sys/stat.h>

struct mapping {
    char *bytes;
    size_t size;
    const char *path; /* absolute; NULL if the file has none */
    struct stat stamp;
};

/* Maps the whole of the open file until `pool` is freed. NULL on failure. */
struct mapping *mapping_new(radial_context *ctx, struct pool *pool, int file, const char *path);

#endif
