/* The context, and what all calls share: statuses, limits, callbacks and reports. */
#ifndef RADIAL_CONTEXT_H
#define RADIAL_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define RADIAL_MAX_COLUMNS 65536
#define RADIAL_MAX_INPUTS 4096 /* of a model, counting each level of a text input */
#define RADIAL_MAX_SIZE 65536  /* components or units */
#define RADIAL_MAX_THREADS 256
/* The address space that OpenBLAS maps for each core as it loads, and for each call in progress. */
#define RADIAL_BLAS_BUFFER_BYTES (129 << 20)

typedef struct radial_context radial_context;
typedef struct radial_dataset radial_dataset;
typedef struct radial_mixture radial_mixture;
typedef struct radial_rbf radial_rbf;

typedef enum radial_status {
    RADIAL_OK,
    RADIAL_INVALID,   /* a bad argument, option, table or model file */
    RADIAL_NO_MEMORY, /* the allocator or the memory limit refused */
    RADIAL_IO,        /* a file could not be read or written */
    RADIAL_NUMERIC,   /* a method diverged, or a system has no solution */
    RADIAL_CANCELLED
} radial_status;

typedef struct radial_matrix {
    const double *values;
    size_t rows, columns;
} radial_matrix;

/* Both functions may be called from any thread that uses the context or its objects. */
typedef struct radial_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *block);
    void *user;
} radial_allocator;

typedef struct radial_step {
    const char *method;
    size_t iteration;
    size_t size;  /* components or units */
    double score; /* what the method optimises */
    double seconds;
} radial_step;

typedef enum radial_verdict {
    RADIAL_CONTINUE,
    RADIAL_STOP, /* keep the best model so far */
    RADIAL_ABORT /* fail with RADIAL_CANCELLED */
} radial_verdict;

typedef struct radial_callback {
    radial_verdict (*call)(void *user, const radial_step *step);
    void *user;
} radial_callback;

/* Processes that run the same calls on the same data, and share the work of each pass. */
typedef struct radial_ranks {
    size_t rank, count;
    void (*all_reduce)(void *user, double *values, size_t count); /* sums, in place */
    void *user;
} radial_ranks;

/* The RADIAL_VERSION of the library that is loaded. */
const char *radial_version(void);

/* NULL selects malloc. Returns NULL when out of memory. */
radial_context *radial_context_new(const radial_allocator *allocator);
void radial_context_free(radial_context *ctx);
/* The latest failure: a sentence for people, a code for programs, and the column or option that it
 * is about ("" if none). doc/embedding.md lists the codes. */
const char *radial_message(const radial_context *ctx);
const char *radial_error_code(const radial_context *ctx);
const char *radial_error_subject(const radial_context *ctx);

radial_status radial_set_threads(radial_context *ctx, size_t count);
size_t radial_threads(const radial_context *ctx);
/* "baseline", "avx2" or "avx512": the widest available, or RADIAL_ISA if that is narrower. */
const char *radial_instruction_set(const radial_context *ctx);

/* Bytes held by the context and the objects that it made. The limit starts at SIZE_MAX. */
void radial_set_memory_limit(radial_context *ctx, size_t bytes);
size_t radial_memory_limit(const radial_context *ctx);
size_t radial_memory_used(const radial_context *ctx);

/* Safe from any thread or signal handler. Long calls fail with RADIAL_CANCELLED until resumed. */
void radial_cancel(radial_context *ctx);
void radial_resume(radial_context *ctx);

/* Often hears a fit's latest step (0 before the first), then NULL. Its verdict is ignored. */
void radial_set_progress(radial_context *ctx, radial_callback progress);
void radial_set_ranks(radial_context *ctx, radial_ranks ranks);

/* Monotonic wall seconds. */
double radial_clock(void);

typedef enum radial_value_kind {
    RADIAL_VALUE_NUMBER,
    RADIAL_VALUE_COUNT,
    RADIAL_VALUE_FLAG,
    RADIAL_VALUE_TEXT,
    RADIAL_VALUE_NUMBERS,
    RADIAL_VALUE_LIST,
    RADIAL_VALUE_RECORD
} radial_value_kind;

/* A node of a report. The items of a list or record run from `first` along `next`. */
typedef struct radial_value {
    radial_value_kind kind;
    const char *name; /* within a record */
    double number;    /* a number, count or flag */
    const char *text;
    const double *numbers;
    size_t count; /* of numbers or items */
    struct radial_value *first, *last, *next;
} radial_value;

/* NULL if the record has no such item. */
const radial_value *radial_value_get(const radial_value *record, const char *name);

/* Start from a _defaults function: it leaves each option for the engine to choose, as 0 for a size,
 * NaN for a number, -1 for a flag and NULL for a name. */
typedef struct radial_fit_options {
    uint64_t seed;
    size_t iterations; /* SIZE_MAX: chosen */
    double tolerance;  /* 0: run all iterations */
    double time_limit; /* seconds */
    int scale;         /* 0: distances in the data's own units */
    radial_callback on_step;
} radial_fit_options;

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
