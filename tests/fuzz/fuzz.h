/* What the fuzzers share. Each .c file here is a libFuzzer target, started from seeds/NAME. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "radial.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static inline void fuzz_require(bool holds) {
    if (!holds)
        abort();
}

/* The same one each time. Whatever the last input made must have been released. */
static inline radial_context *fuzz_context(void) {
    static radial_context *ctx;
    if (!ctx) {
        ctx = radial_context_new(NULL);
        radial_set_threads(ctx, 1);
        radial_set_memory_limit(ctx, 256 << 20);
    }
    fuzz_require(radial_memory_used(ctx) == 0);
    return ctx;
}

/* The path of a file in memory that holds the bytes until the next call. */
static inline const char *fuzz_file(const uint8_t *bytes, size_t size) {
    static char path[32];
    static int file;
    if (!*path) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    fuzz_require(ftruncate(file, (off_t)size) == 0 &&
                 pwrite(file, bytes, size, 0) == (ssize_t)size);
    return path;
}

#endif
