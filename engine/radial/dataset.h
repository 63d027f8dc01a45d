/* Datasets, their views, and generators. */
#ifndef RADIAL_DATASET_H
#define RADIAL_DATASET_H

#include "context.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum radial_type {
    RADIAL_FLOAT64,
    RADIAL_FLOAT32,
    RADIAL_INT8,
    RADIAL_INT16,
    RADIAL_INT32,
    RADIAL_INT64,
    RADIAL_UINT8,
    RADIAL_UINT16,
    RADIAL_UINT32,
    RADIAL_UINT64,
    RADIAL_TEXT /* const char *, NULL where missing */
} radial_type;

typedef struct radial_column {
    const char *name; /* NULL: x1, x2, ... by position */
    radial_type type;
    const void *values;
    ptrdiff_t stride; /* bytes from one row to the next; 0: packed */
} radial_column;

typedef enum radial_role { RADIAL_INPUT, RADIAL_TARGET, RADIAL_WEIGHTS, RADIAL_UNUSED } radial_role;

/* A NULL list keeps that role as it is, less the columns that are given another. */
typedef struct radial_roles {
    const char *const *target, *const *inputs, *const *weights;
    const char *const *ignore; /* these lose their roles, even if `inputs` lists them */
} radial_roles;

/* How to read a date such as 01/02/2024. */
typedef enum radial_date_order {
    RADIAL_ANY_ORDER,
    RADIAL_DAY_FIRST,
    RADIAL_MONTH_FIRST,
    RADIAL_YEAR_FIRST
} radial_date_order;

typedef struct radial_summary {
    size_t missing;
    size_t levels;             /* distinct texts; 0 for numbers */
    double mean, sd, min, max; /* NaN for text */
} radial_summary;

/* Wrapping borrows the numbers, which must stay as they are while any view of them is in use. */
radial_status radial_dataset_wrap(radial_context *ctx, size_t rows, const radial_column *columns,
                                  size_t count, radial_dataset **out);
radial_status radial_dataset_wrap_matrix(radial_context *ctx, radial_matrix matrix,
                                         const char *const *names, radial_dataset **out);
radial_status radial_dataset_copy(radial_context *ctx, size_t rows, const radial_column *columns,
                                  size_t count, radial_dataset **out);
radial_dataset *radial_dataset_retain(const radial_dataset *data);
void radial_dataset_release(radial_dataset *data);
/* Fails if the cells lie in a mapped file that has been rewritten, and so must not be used. */
radial_status radial_dataset_check(radial_context *ctx, const radial_dataset *data);

size_t radial_row_count(const radial_dataset *data);
size_t radial_column_count(const radial_dataset *data);
const char *radial_column_name(const radial_dataset *data, size_t column);
radial_type radial_column_type(const radial_dataset *data, size_t column);
radial_status radial_column_find(radial_context *ctx, const radial_dataset *data, const char *name,
                                 size_t *column);
/* The columns in a role other than RADIAL_UNUSED, in order. */
const size_t *radial_role_columns(const radial_dataset *data, radial_role role, size_t *count);
/* Like the other accessors, these four check no index. */
void radial_column_numbers(const radial_dataset *data, size_t column, size_t first, size_t count,
                           double *out);
/* A whole number exactly, even past the 2^53 of a double. False if the cell was not given as one,
 * or does not fit. */
bool radial_column_integer(const radial_dataset *data, size_t column, size_t row, int64_t *out);
/* NULL where the cell is missing. */
const char *radial_column_text(const radial_dataset *data, size_t column, size_t row);
/* The line of its text file on which a row starts, from 1; 0 if it has none. */
size_t radial_row_line(const radial_dataset *data, size_t row);
radial_status radial_column_summary(radial_context *ctx, const radial_dataset *data, size_t column,
                                    radial_summary *out);

/* Views: these share the cells of `data`. */
radial_status radial_dataset_with(radial_context *ctx, const radial_dataset *data,
                                  radial_roles roles, radial_dataset **out);
radial_status radial_dataset_with_dates(radial_context *ctx, const radial_dataset *data,
                                        radial_date_order order, radial_dataset **out);
radial_status radial_dataset_slice(radial_context *ctx, const radial_dataset *data, size_t first,
                                   size_t count, radial_dataset **out);
radial_status radial_dataset_rows(radial_context *ctx, const radial_dataset *data,
                                  const size_t *rows, size_t count, radial_dataset **out);
radial_status radial_dataset_shuffle(radial_context *ctx, const radial_dataset *data, uint64_t seed,
                                     radial_dataset **out);
/* The rows of fold `index` of `count` are the test rows; all others train. */
radial_status radial_dataset_fold(radial_context *ctx, const radial_dataset *data, size_t index,
                                  size_t count, radial_dataset **train, radial_dataset **test);
/* Joins a column of `other` as a further input, or in place of the column of that name. */
radial_status radial_dataset_add(radial_context *ctx, const radial_dataset *data, const char *name,
                                 const radial_dataset *other, size_t column, radial_dataset **out);
/* The same for all the columns of `other`. */
radial_status radial_dataset_join(radial_context *ctx, const radial_dataset *data,
                                  const radial_dataset *other, radial_dataset **out);
/* The listed columns, in that order and with their roles. */
radial_status radial_dataset_columns(radial_context *ctx, const radial_dataset *data,
                                     const size_t *columns, size_t count, radial_dataset **out);
/* Copies the rows of both, matching columns by name. */
radial_status radial_dataset_append(radial_context *ctx, const radial_dataset *data,
                                    const radial_dataset *more, radial_dataset **out);

typedef struct radial_mackey_glass_options {
    size_t n, tau;
    double a, b, x0, history;
    int continuous; /* integrate the delay equation instead of iterating the map */
} radial_mackey_glass_options;

typedef struct radial_blob_options {
    radial_matrix centers; /* radial_noisy_xor has its own */
    size_t n;
    double sd;
    uint64_t seed;
} radial_blob_options;

radial_mackey_glass_options radial_mackey_glass_defaults(void);
radial_blob_options radial_blob_defaults(void);
radial_status radial_mackey_glass(radial_context *ctx, const radial_mackey_glass_options *options,
                                  radial_dataset **out);
radial_status radial_blobs(radial_context *ctx, const radial_blob_options *options,
                           radial_dataset **out);
radial_status radial_noisy_xor(radial_context *ctx, const radial_blob_options *options,
                               radial_dataset **out);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
