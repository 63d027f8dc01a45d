#include "core/context.h"

#include "core/blas.h"
#include "core/cores.h"
#include "core/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

radial_context *radial_context_new(const radial_allocator *allocator) {
    struct heap *heap = heap_new(allocator);
    if (!heap)
        return NULL;
    radial_context *ctx = heap->allocator.allocate(heap->allocator.user, sizeof *ctx);
    if (!ctx) {
        heap_release(heap);
        return NULL;
    }
    *ctx = (radial_context){.heap = heap,
                            .code = "",
                            .threads = usable_cores(),
                            .isa = isa_detect(),
                            .ranks = {.count = 1}};
    return ctx;
}

void radial_context_free(radial_context *ctx) {
    if (!ctx)
        return;
    struct heap *heap = ctx->heap;
    heap->allocator.release(heap->allocator.user, ctx);
    heap_release(heap);
}

const char *radial_message(const radial_context *ctx) {
    return ctx->message;
}

const char *radial_error_code(const radial_context *ctx) {
    return ctx->code;
}

const char *radial_error_subject(const radial_context *ctx) {
    return ctx->subject;
}

radial_status radial_set_threads(radial_context *ctx, size_t count) {
    if (count < 1 || count > RADIAL_MAX_THREADS)
        return CALL(ctx, fail(ctx, RADIAL_INVALID, "the number of threads must be from 1 to %d",
                              RADIAL_MAX_THREADS));
    ctx->threads = count;
    return RADIAL_OK;
}

size_t radial_threads(const radial_context *ctx) {
    return ctx->threads;
}

const char *radial_instruction_set(const radial_context *ctx) {
    return isa_name(ctx->isa);
}

void radial_set_memory_limit(radial_context *ctx, size_t bytes) {
    ctx->heap->limit = bytes;
}

size_t radial_memory_limit(const radial_context *ctx) {
    return ctx->heap->limit;
}

size_t radial_memory_used(const radial_context *ctx) {
    return ctx->heap->used;
}

void radial_cancel(radial_context *ctx) {
    ctx->cancelled = true;
}

void radial_resume(radial_context *ctx) {
    ctx->cancelled = false;
}

void radial_set_progress(radial_context *ctx, radial_callback progress) {
    ctx->progress = progress;
}

void radial_set_ranks(radial_context *ctx, radial_ranks ranks) {
    ctx->ranks = ranks;
    ctx->ranks_differ = NULL;
}

double radial_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static radial_status record_failure(radial_context *ctx, radial_status status, const char *code,
                                    const char *subject, const char *format, va_list arguments) {
    if (ctx->status != RADIAL_OK)
        return ctx->status;
    vsnprintf(ctx->message, sizeof ctx->message, format, arguments);
    make_printable(ctx->message);
    snprintf(ctx->subject, sizeof ctx->subject, "%s", subject ? subject : "");
    ctx->code = code;
    return ctx->status = status;
}

radial_status fail(radial_context *ctx, radial_status status, const char *format, ...) {
    static const char *const codes[] = {"", "invalid", "no_memory", "io", "numeric", "cancelled"};
    va_list arguments;
    va_start(arguments, format);
    status = record_failure(ctx, status, codes[status], NULL, format, arguments);
    va_end(arguments);
    return status;
}

radial_status fail_because(radial_context *ctx, const char *code, const char *subject,
                           const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    radial_status status = record_failure(ctx, RADIAL_INVALID, code, subject, format, arguments);
    va_end(arguments);
    return status;
}

radial_status fail_within(radial_context *ctx, const char *format, ...) {
    char place[sizeof ctx->message / 2];
    char cause[sizeof ctx->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    memcpy(cause, ctx->message, sizeof cause);
    int room = (int)(sizeof ctx->message - strlen(place) - sizeof ": ");
    snprintf(ctx->message, sizeof ctx->message, "%s: %.*s", place, room, cause);
    make_printable(ctx->message);
    return ctx->status;
}

radial_status check_cancelled(radial_context *ctx) {
    if (!must_stop(ctx))
        return ctx->status;
    if (ctx->cancelled)
        return fail(ctx, RADIAL_CANCELLED, "cancelled");
    return fail_because(
        ctx, "time_limit", "time_limit",
        "'time_limit' ran out in the middle of a step; allow more time, or ask for a "
        "smaller model");
}

void call_begin(radial_context *ctx) {
    ctx->depth++;
    if (!blas_has_room())
        fail(ctx, RADIAL_NO_MEMORY,
             "out of memory: the limit on address space (ulimit -v) leaves no %d MB for OpenBLAS",
             RADIAL_BLAS_BUFFER_BYTES >> 20);
}

void *call_keep(radial_context *ctx, const void *object) {
    return ctx->status == RADIAL_OK ? object_retain(object) : NULL;
}

radial_status call_end(radial_context *ctx) {
    scratch_leave(ctx);
    ctx->depth--;
    radial_status status = ctx->status;
    ctx->status = RADIAL_OK;
    return status;
}
