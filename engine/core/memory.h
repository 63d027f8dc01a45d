/*
 * Memory comes from pools, which free everything at once, so no function has cleanup code.
 * The context's scratch pool lasts for one public call; an object's pool lasts as long as it does.
 * An allocation that fails returns NULL and records the failure in the context, and so does
 * every later one in that call. Only the calling thread allocates, never a parallel task.
 */
#ifndef CORE_MEMORY_H
#define CORE_MEMORY_H

#include "radial/context.h"

#include <stdatomic.h>

/* The allocator and its account, which last until the context and its objects are all gone. */
struct heap {
    radial_allocator allocator;
    atomic_size_t references, used;
    size_t limit;
};

struct pool {
    struct block *top;
};

/* The first member of every reference-counted struct. */
struct object {
    atomic_size_t references;
    struct pool pool;
};

struct heap *heap_new(const radial_allocator *allocator);
void heap_release(struct heap *heap);

/* All are aligned for the widest vector. pool_new clears the memory; pool_raw does not. */
void *pool_raw(radial_context *ctx, struct pool *pool, size_t count, size_t size);
void *pool_new(radial_context *ctx, struct pool *pool, size_t count, size_t size);
void *pool_copy(radial_context *ctx, struct pool *pool, const void *from, size_t count,
                size_t size);
/* NULL gives NULL. */
char *pool_text(radial_context *ctx, struct pool *pool, const char *text);
char *pool_format(radial_context *ctx, struct pool *pool, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Calls undo(argument) when the pool is freed, or at once on failure. */
radial_status pool_defer(radial_context *ctx, struct pool *pool, void (*undo)(void *),
                         void *argument);
/* Keeps an object, which may be NULL, alive as long as the pool. */
radial_status pool_hold(radial_context *ctx, struct pool *pool, const void *object);
/* Frees what came after `mark`, an earlier copy of the pool. */
void pool_rewind(struct pool *pool, struct pool mark);

#define NEW(ctx, pool, type, count) ((type *)pool_new(ctx, pool, count, sizeof(type)))
#define SCRATCH(ctx, type, count) NEW(ctx, &(ctx)->scratch, type, count)

/* Frees the scratch memory of the public call that is returning. */
void scratch_leave(radial_context *ctx);

/* A cleared object, whose one reference belongs to the scratch pool. */
void *object_new(radial_context *ctx, size_t size);
void *object_retain(const void *object);
void object_release(void *object);

#endif
