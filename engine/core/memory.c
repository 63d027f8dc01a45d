#include "core/memory.h"

#include "core/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef FUZZING
#include <sanitizer/asan_interface.h>
#endif

enum { ALIGNMENT = 64, HUGE_PAGE = 2 << 20 };

/* Precedes each allocation. */
struct block {
    struct block *below;
    struct heap *heap;
    size_t bytes;
    size_t depth; /* of the public call that made it */
    void (*undo)(void *);
    void *argument;
};

static void *system_allocate(void *user, size_t size) {
    (void)user;
    char *memory = malloc(size);
#ifdef MADV_HUGEPAGE
    /* Filling a large column through small pages costs more than computing it. */
    if (memory && size >= 2 * (size_t)HUGE_PAGE) {
        size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
        madvise(memory + skipped, size - skipped, MADV_HUGEPAGE);
    }
#endif
    return memory;
}

static void system_release(void *user, void *block) {
    (void)user;
    free(block);
}

struct heap *heap_new(const radial_allocator *allocator) {
    radial_allocator chosen =
        allocator ? *allocator : (radial_allocator){system_allocate, system_release, NULL};
    struct heap *heap = chosen.allocate(chosen.user, sizeof *heap);
    if (heap)
        *heap = (struct heap){.allocator = chosen, .references = 1, .limit = SIZE_MAX};
    return heap;
}

void heap_release(struct heap *heap) {
    if (--heap->references == 0)
        heap->allocator.release(heap->allocator.user, heap);
}

/* No machine grants more than it has, but an optimistic malloc says so only by killing us later. */
static bool exceeds_machine(size_t bytes) {
    return bytes > (size_t)1 << 28 &&
           bytes / (size_t)sysconf(_SC_PAGESIZE) > (size_t)sysconf(_SC_PHYS_PAGES);
}

void *pool_raw(radial_context *ctx, struct pool *pool, size_t count, size_t size) {
    if (ctx->status != RADIAL_OK)
        return NULL;
    /* An object that grows later must not come to depend on another context's allocator. */
    struct heap *heap = pool->top ? pool->top->heap : ctx->heap;
    double megabytes = (double)count * (double)size / 1e6;
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        bytes = PTRDIFF_MAX / 2;
    bytes += sizeof(struct block) + ALIGNMENT;
    if (heap->used + bytes > heap->limit) {
        fail(ctx, RADIAL_NO_MEMORY, "out of memory: %.3g MB more would pass the limit of %.3g MB",
             megabytes, (double)heap->limit / 1e6);
        return NULL;
    }
    struct block *block = exceeds_machine(heap->used + bytes)
                              ? NULL
                              : heap->allocator.allocate(heap->allocator.user, bytes);
    if (!block) {
        fail(ctx, RADIAL_NO_MEMORY, "out of memory: could not allocate %.3g MB", megabytes);
        return NULL;
    }
    heap->used += bytes;
    heap->references++;
    *block = (struct block){.below = pool->top, .heap = heap, .bytes = bytes, .depth = ctx->depth};
    pool->top = block;
    char *payload = (char *)(block + 1);
    payload += -(uintptr_t)payload % ALIGNMENT;
#ifdef FUZZING /* the slack for alignment would hide a short overrun */
    ASAN_POISON_MEMORY_REGION(payload + count * size,
                              (char *)block + bytes - payload - count * size);
#endif
    return payload;
}

void *pool_new(radial_context *ctx, struct pool *pool, size_t count, size_t size) {
    void *memory = pool_raw(ctx, pool, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *pool_copy(radial_context *ctx, struct pool *pool, const void *from, size_t count,
                size_t size) {
    void *memory = pool_raw(ctx, pool, count, size);
    return memory && count > 0 ? memcpy(memory, from, count * size) : memory;
}

char *pool_text(radial_context *ctx, struct pool *pool, const char *text) {
    return text ? pool_copy(ctx, pool, text, strlen(text) + 1, 1) : NULL;
}

char *pool_format(radial_context *ctx, struct pool *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = pool_raw(ctx, pool, size, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

radial_status pool_defer(radial_context *ctx, struct pool *pool, void (*undo)(void *),
                         void *argument) {
    if (!pool_raw(ctx, pool, 0, 0)) {
        undo(argument);
        return ctx->status;
    }
    pool->top->undo = undo;
    pool->top->argument = argument;
    return RADIAL_OK;
}

radial_status pool_hold(radial_context *ctx, struct pool *pool, const void *object) {
    return object ? pool_defer(ctx, pool, object_release, object_retain(object)) : ctx->status;
}

static void pop(struct pool *pool) {
    struct block *block = pool->top;
    struct heap *heap = block->heap;
    pool->top = block->below;
    if (block->undo)
        block->undo(block->argument);
    heap->used -= block->bytes;
    heap->allocator.release(heap->allocator.user, block);
    heap_release(heap);
}

void pool_rewind(struct pool *pool, struct pool mark) {
    while (pool->top != mark.top)
        pop(pool);
}

void scratch_leave(radial_context *ctx) {
    while (ctx->scratch.top && ctx->scratch.top->depth >= ctx->depth)
        pop(&ctx->scratch);
}

void *object_new(radial_context *ctx, size_t size) {
    struct pool pool = {0};
    struct object *object = pool_new(ctx, &pool, 1, size);
    if (!object)
        return NULL;
    object->references = 1;
    object->pool = pool;
    return pool_defer(ctx, &ctx->scratch, object_release, object) == RADIAL_OK ? object : NULL;
}

void *object_retain(const void *object) {
    struct object *counted = (struct object *)object;
    if (counted)
        counted->references++;
    return counted;
}

void object_release(void *object) {
    struct object *counted = object;
    if (counted && --counted->references == 0) {
        struct pool pool = counted->pool; /* the object lives in its own pool */
        pool_rewind(&pool, (struct pool){0});
    }
}
