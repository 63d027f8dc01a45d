/* The options by name, for bindings to other languages. */
#ifndef RADIAL_OPTIONS_H
#define RADIAL_OPTIONS_H

#include "context.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum radial_option_type {
    RADIAL_OPTION_SIZE,     /* size_t */
    RADIAL_OPTION_SEED,     /* uint64_t */
    RADIAL_OPTION_NUMBER,   /* double */
    RADIAL_OPTION_FLAG,     /* int */
    RADIAL_OPTION_TEXT,     /* const char * */
    RADIAL_OPTION_TEXTS,    /* const char *const * */
    RADIAL_OPTION_PAIRS,    /* const char *const *: key, value, key, value, ... */
    RADIAL_OPTION_MATRIX,   /* radial_matrix */
    RADIAL_OPTION_MIXTURE,  /* const radial_mixture * */
    RADIAL_OPTION_RBF,      /* const radial_rbf * */
    RADIAL_OPTION_CALLBACK, /* radial_callback */
} radial_option_type;

/* A field of an options struct. A name that takes several types has a row for each. */
typedef struct radial_option {
    const char *name; /* NULL ends a table */
    radial_option_type type;
    size_t offset;
    double initial, least, most; /* of a size, seed, number or flag */
} radial_option;

extern const radial_option radial_mackey_glass_option_table[], radial_blob_option_table[],
    radial_mixture_option_table[], radial_rbf_option_table[], radial_read_option_table[];

/* Checks a size, seed, number or flag, and stores it in the struct that the row describes. */
radial_status radial_option_store_number(radial_context *ctx, const radial_option *option,
                                         void *options, double value);

/* For hosts that cannot lay out a struct: the default options of a `kind` such as "mixture", "rbf"
 * or "read", to pass where its struct is expected. The setters take only these, go by the names in
 * the manual, and copy or retain what they are given. A flag is 0 or 1. */
radial_status radial_options_new(radial_context *ctx, const char *kind, void **out);
void radial_options_release(void *options);
radial_status radial_options_set_number(radial_context *ctx, void *options, const char *name,
                                        double value);
radial_status radial_options_set_text(radial_context *ctx, void *options, const char *name,
                                      const char *text);
radial_status radial_options_set_texts(radial_context *ctx, void *options, const char *name,
                                       const char *const *texts);
radial_status radial_options_set_matrix(radial_context *ctx, void *options, const char *name,
                                        const double *values, size_t rows, size_t columns);
radial_status radial_options_set_mixture(radial_context *ctx, void *options, const char *name,
                                         const radial_mixture *mix);
radial_status radial_options_set_rbf(radial_context *ctx, void *options, const char *name,
                                     const radial_rbf *net);
radial_status radial_options_set_callback(radial_context *ctx, void *options, const char *name,
                                          radial_verdict (*call)(void *user,
                                                                 const radial_step *step),
                                          void *user);

/* Finds `name` among `count` names that lie `stride` bytes apart. The error for an unknown one,
 * which is called a `what`, suggests the nearest. */
radial_status radial_choose(radial_context *ctx, const char *what, const char *name,
                            const char *const *names, size_t count, size_t stride, size_t *index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
