#include "data/mapping.h"

#include "data/dataset.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void unmap(void *argument) {
    struct mapping *mapping = argument;
    munmap(mapping->bytes, mapping->size);
}

struct mapping *mapping_new(radial_context *ctx, struct pool *pool, int file, const char *path) {
    char absolute[PATH_MAX];
    const char *kept = pool_text(ctx, pool, realpath(path, absolute));
    struct mapping *mapping = NEW(ctx, pool, struct mapping, 1);
    if (!mapping)
        return NULL;
    mapping->path = kept;
    mapping->size = fstat(file, &mapping->stamp) == 0 ? (size_t)mapping->stamp.st_size : 0;
    mapping->bytes = mmap(NULL, mapping->size, PROT_READ, MAP_SHARED, file, 0);
    if (mapping->bytes == MAP_FAILED) {
        fail(ctx, RADIAL_IO, "cannot map the file: %s", strerror(errno));
        return NULL;
    }
    return pool_defer(ctx, pool, unmap, mapping) == RADIAL_OK ? mapping : NULL;
}

/* A file that was removed, or replaced by another, lives on unchanged for those who mapped it. */
static bool was_rewritten(const struct mapping *mapping) {
    const struct stat *then = &mapping->stamp;
    struct stat now;
    if (!mapping->path || stat(mapping->path, &now) != 0 || now.st_dev != then->st_dev ||
        now.st_ino != then->st_ino)
        return false;
    return now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

radial_status radial_dataset_check(radial_context *ctx, const radial_dataset *data) {
    for (size_t i = 0; i < data->count; i++) {
        const struct mapping *mapping = data->columns[i].mapping;
        if (mapping && (i == 0 || mapping != data->columns[i - 1].mapping) &&
            was_rewritten(mapping))
            return CALL(ctx, fail(ctx, RADIAL_IO,
                                  "%.300s: the file has changed since it was read; read it again",
                                  mapping->path));
    }
    return RADIAL_OK;
}
