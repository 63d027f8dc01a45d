/* The context, failure, and the frame around each public call. */
#ifndef CORE_CONTEXT_H
#define CORE_CONTEXT_H

#include "core/isa.h"
#include "core/memory.h"
#include "radial/context.h"

#include <stdatomic.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

struct radial_context {
    struct heap *heap;
    struct pool scratch;  /* emptied as each public call returns */
    size_t depth;         /* public calls in progress: a callback may make another */
    radial_status status; /* the first failure of the current call */
    char message[512], subject[256];
    const char *code;
    size_t threads;
    enum isa isa;
    atomic_bool cancelled;
    double deadline; /* on the clock, past which the call fails; 0: none */
    radial_callback progress;
    radial_ranks ranks;
    const char *ranks_differ; /* in what; NULL until they have been compared */
};

/* Records a failure unless there is one already, and returns the one recorded. Because failures
 * stick, a run of allocations needs a single TRY(ctx->status) after it. */
radial_status fail(radial_context *ctx, radial_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* RADIAL_INVALID, with a static `code` and a column or option (or NULL) for programs to go by. */
radial_status fail_because(radial_context *ctx, const char *code, const char *subject,
                           const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Puts the place, such as a file name, in front of the recorded failure's message. */
radial_status fail_within(radial_context *ctx, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Cancelled, or past the deadline. Any thread may ask. */
static inline bool must_stop(const radial_context *ctx) {
    return ctx->cancelled || (ctx->deadline > 0 && radial_clock() > ctx->deadline);
}

radial_status check_cancelled(radial_context *ctx);

#define TRY(expression)                                                                            \
    do {                                                                                           \
        radial_status tried = (expression);                                                        \
        if (tried != RADIAL_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

void call_begin(radial_context *ctx);
void *call_keep(radial_context *ctx, const void *object);
radial_status call_end(radial_context *ctx);

/* The body of a public function: evaluates the expression, then frees its scratch memory. */
#define CALL(ctx, expression) (call_begin(ctx), (void)(expression), call_end(ctx))
/* The same for an expression that leaves a new object in *out, which passes to the caller. */
#define CALL_MAKING(ctx, out, expression)                                                          \
    (call_begin(ctx), *(out) = NULL, (void)(expression), *(out) = call_keep(ctx, *(out)),          \
     call_end(ctx))

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t round_up(size_t n, size_t multiple) {
    return (n + multiple - 1) / multiple * multiple;
}

#endif
