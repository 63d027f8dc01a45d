/*
 * radial: Gaussian mixtures and RBF networks that choose their own size.
 *
 * - A call that can fail takes a context and returns a status; radial_message gives the cause.
 *   Its result, the last argument, is NULL after a failure.
 * - A context serves one thread at a time. Datasets and models are immutable and reference-counted:
 *   any number of threads may use one, and it may outlive the context that made it.
 * - The caller owns each dataset and model that it receives, and releases it. Every other pointer
 *   received lives as long as the object it came from. Releasing NULL does nothing.
 * - Indices start at 0 (messages count rows from 1), matrices are row-major, a missing number is
 *   NaN, lists of names end in NULL, and NULL options mean the defaults.
 */
#ifndef RADIAL_H
#define RADIAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define RADIAL_VERSION "0.1.0"

#define RADIAL_MAX_COLUMNS 65536
#define RADIAL_MAX_INPUTS 4096 /* of a model, counting each level of a text input */
#define RADIAL_MAX_SIZE 65536  /* components or units */
#define RADIAL_MAX_THREADS 256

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

/* ---- Context ---------------------------------------------------------------------------- */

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

/* NULL selects malloc. Returns NULL when out of memory. */
radial_context *radial_context_new(const radial_allocator *allocator);
void radial_context_free(radial_context *ctx);
const char *radial_message(const radial_context *ctx);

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

/* ---- Reports ---------------------------------------------------------------------------- */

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

/* ---- Datasets --------------------------------------------------------------------------- */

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
} radial_roles;

typedef struct radial_summary {
    size_t missing;
    size_t levels;             /* distinct texts; 0 for numbers */
    double mean, sd, min, max; /* NaN for text */
} radial_summary;

typedef struct radial_lags {
    const char *column;
    const size_t *lags; /* NULL: chosen from the data */
    size_t count;
} radial_lags;

typedef struct radial_lag_options {
    const char *target;        /* NULL: the dataset's target, or its only column of numbers */
    const radial_lags *inputs; /* NULL: the target's own past; a NULL column means the target */
    size_t input_count;
    size_t horizon; /* 0 means 1 */
} radial_lag_options;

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
/* Like the other accessors, these two check no index. */
void radial_column_numbers(const radial_dataset *data, size_t column, size_t first, size_t count,
                           double *out);
/* NULL where the cell is missing. */
const char *radial_column_text(const radial_dataset *data, size_t column, size_t row);
radial_status radial_column_summary(radial_context *ctx, const radial_dataset *data, size_t column,
                                    radial_summary *out);

/* Views: these share the cells of `data`. */
radial_status radial_dataset_with(radial_context *ctx, const radial_dataset *data,
                                  radial_roles roles, radial_dataset **out);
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
radial_status radial_dataset_lagged(radial_context *ctx, const radial_dataset *series,
                                    const radial_lag_options *options, radial_dataset **out);
/* Copies the rows of both, matching columns by name. */
radial_status radial_dataset_append(radial_context *ctx, const radial_dataset *data,
                                    const radial_dataset *more, radial_dataset **out);

/* ---- Generators ------------------------------------------------------------------------- */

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

/* ---- Fitting ---------------------------------------------------------------------------- */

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

/* An input or target of a model. */
typedef struct radial_field {
    const char *name;
    bool ignored;              /* left out of the fit: new data need not have it */
    size_t level_count;        /* 0 for a quantity */
    const char *const *levels; /* the texts, or NULL where the levels are numbers */
    const double *level_values;
    const char *series; /* for a lagged column: its source, and its offset from time t */
    ptrdiff_t offset;
} radial_field;

/* ---- Mixtures --------------------------------------------------------------------------- */

typedef struct radial_mixture_options {
    radial_fit_options fit;
    const char *method, *covariance, *criterion;
    size_t k, max_k, start_k;
    size_t starts;
    radial_matrix init_means;
    const radial_mixture *init;
    double ridge; /* added to every variance, in the data's units, in place of the chosen floor */
    double rate, rival_rate;
    double prune;         /* "byy", "rpcl": the share below which a component is dropped */
    double clip;          /* "byy": the longest step of a component; 0: no limit */
    const char *schedule; /* how the rate falls */
    int safeguards;       /* "byy": 0 gives the rule as printed */
} radial_mixture_options;

typedef struct radial_mixture_parameters {
    size_t k, inputs;
    const char *const *names; /* may be NULL */
    const double *weights;    /* k; NULL: equal */
    const double *means;      /* k x inputs */
    /* One matrix per component, or one in all if shared; only the diagonals if diagonal. */
    const double *covariances;
    bool shared, diagonal;
    size_t free_parameters; /* what the criteria count; 0: all that are stored */
} radial_mixture_parameters;

typedef struct radial_mixture_scores {
    double log_likelihood, harmony;     /* means per row */
    double bic, aic, icl;               /* lower is better */
    double within, between, sphericity; /* traces of the scatter matrices; W B / (W + B) */
    double ari;                         /* NaN unless the target holds labels */
} radial_mixture_scores;

radial_mixture_options radial_mixture_defaults(void);
radial_status radial_mixture_fit(radial_context *ctx, const radial_dataset *data,
                                 const radial_mixture_options *options, radial_mixture **out);
radial_status radial_mixture_new(radial_context *ctx, const radial_mixture_parameters *parameters,
                                 radial_mixture **out);
radial_mixture *radial_mixture_retain(const radial_mixture *mix);
void radial_mixture_release(radial_mixture *mix);

radial_mixture_parameters radial_mixture_get(const radial_mixture *mix);
const radial_field *radial_mixture_inputs(const radial_mixture *mix, size_t *count);
const radial_value *radial_mixture_report(const radial_mixture *mix);

/* Each of these five gives a row for each row of `data`. Clusters are numbered from 1. */
radial_status radial_mixture_assign(radial_context *ctx, const radial_mixture *mix,
                                    const radial_dataset *data, radial_dataset **out);
radial_status radial_mixture_posterior(radial_context *ctx, const radial_mixture *mix,
                                       const radial_dataset *data, radial_dataset **out);
radial_status radial_mixture_log_density(radial_context *ctx, const radial_mixture *mix,
                                         const radial_dataset *data, radial_dataset **out);
radial_status radial_mixture_tail_probability(radial_context *ctx, const radial_mixture *mix,
                                              const radial_dataset *data, radial_dataset **out);
radial_status radial_mixture_impute(radial_context *ctx, const radial_mixture *mix,
                                    const radial_dataset *data, radial_dataset **out);
radial_status radial_mixture_evaluate(radial_context *ctx, const radial_mixture *mix,
                                      const radial_dataset *data, radial_mixture_scores *out);
/* The total, within and between scatter matrices of the clusters, each inputs x inputs. */
radial_status radial_mixture_scatter(radial_context *ctx, const radial_mixture *mix,
                                     const radial_dataset *data, double *total, double *within,
                                     double *between);

radial_status radial_mixture_sample(radial_context *ctx, const radial_mixture *mix, size_t rows,
                                    uint64_t seed, radial_dataset **out);
radial_status radial_mixture_given(radial_context *ctx, const radial_mixture *mix,
                                   const char *const *names, const double *values,
                                   radial_mixture **out);
radial_status radial_mixture_marginal(radial_context *ctx, const radial_mixture *mix,
                                      const char *const *names, radial_mixture **out);

/* ---- RBF networks ----------------------------------------------------------------------- */

typedef struct radial_rbf_options {
    radial_fit_options fit;
    const char *method, *kernel, *tail, *task;
    size_t units, max_units;
    radial_matrix centers;
    const radial_mixture *center_mixture;
    const char *center_rule; /* "all": a unit on every row */
    radial_matrix width;     /* one number, or one per input */
    double ridge;
    double rate; /* "lms" */
    const radial_rbf *init;
} radial_rbf_options;

/* y = bias + slopes (x - origin) + the sum over units of weight phi(|(x - center) / width|) */
typedef struct radial_rbf_parameters {
    size_t units, inputs, outputs;
    const char *const *names, *const *targets; /* may be NULL */
    const char *kernel, *tail;                 /* NULL: "gaussian"; the tail that is given */
    const double *centers, *widths;            /* units x inputs */
    const double *weights;                     /* units x outputs */
    const double *bias;                        /* outputs; may be NULL */
    const double *slopes;                      /* inputs x outputs; may be NULL */
    const double *origin;                      /* inputs; may be NULL */
} radial_rbf_parameters;

typedef struct radial_rbf_scores {
    double mse, rmse, mae, r2; /* means over the targets; NaN for a classifier */
    double accuracy, log_loss; /* NaN for regression */
} radial_rbf_scores;

radial_rbf_options radial_rbf_defaults(void);
radial_status radial_rbf_fit(radial_context *ctx, const radial_dataset *data,
                             const radial_rbf_options *options, radial_rbf **out);
radial_status radial_rbf_new(radial_context *ctx, const radial_rbf_parameters *parameters,
                             radial_rbf **out);
radial_rbf *radial_rbf_retain(const radial_rbf *net);
void radial_rbf_release(radial_rbf *net);

/* Here each level of a text input counts as an input, and each class as an output. */
radial_rbf_parameters radial_rbf_get(const radial_rbf *net);
const radial_field *radial_rbf_inputs(const radial_rbf *net, size_t *count);
/* A classifier has one target, whose levels are the classes. */
const radial_field *radial_rbf_targets(const radial_rbf *net, size_t *count);
const radial_value *radial_rbf_report(const radial_rbf *net);

radial_status radial_rbf_predict(radial_context *ctx, const radial_rbf *net,
                                 const radial_dataset *data, radial_dataset **out);
/* Writes rows x outputs values; a classifier's outputs are its probabilities. */
radial_status radial_rbf_predict_into(radial_context *ctx, const radial_rbf *net,
                                      const radial_dataset *data, double *out);
/* The same for one row, without allocating. x holds the inputs of radial_rbf_get. */
void radial_rbf_predict_row(const radial_rbf *net, const double *x, double *out);
radial_status radial_rbf_probabilities(radial_context *ctx, const radial_rbf *net,
                                       const radial_dataset *data, radial_dataset **out);
radial_status radial_rbf_interval(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, double level, radial_dataset **out);
/* Writes rows x outputs x inputs slopes. */
radial_status radial_rbf_gradient(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, double *out);
/* `future` holds the outside inputs for the rows ahead; NULL if there are none. */
radial_status radial_rbf_forecast(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *series, size_t steps,
                                  const radial_dataset *future, radial_dataset **out);
/* `confusion`, if not NULL, receives a classifier's true x predicted counts. */
radial_status radial_rbf_evaluate(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, radial_rbf_scores *out,
                                  double *confusion);

/* ---- Files ------------------------------------------------------------------------------ */

typedef struct radial_read_options {
    const char *separator, *decimal, *encoding;
    int header;
    const char *type;                /* "text" or "number", for every column */
    const char *const *column_types; /* pairs: a column's name or position from 1, then its type */
    const char *const *missing;      /* further markers of a missing cell */
    size_t skip;                     /* lines to pass over first */
} radial_read_options;

typedef struct radial_reader radial_reader;
typedef struct radial_writer radial_writer;

/* The path "-" is standard input or output. A file is replaced whole or not at all. */
radial_read_options radial_read_defaults(void);
radial_status radial_read(radial_context *ctx, const char *path, const radial_read_options *options,
                          radial_dataset **out);
/* Writes .npy or .tsv if the path ends so, refuses the endings of other formats, and else CSV. */
radial_status radial_write(radial_context *ctx, const radial_dataset *data, const char *path);

/* The same, a chunk of rows at a time. After the last chunk, radial_reader_next gives NULL. */
radial_status radial_reader_open(radial_context *ctx, const char *path,
                                 const radial_read_options *options, radial_reader **out);
radial_status radial_reader_next(radial_context *ctx, radial_reader *reader, radial_dataset **out);
void radial_reader_release(radial_reader *reader);
radial_status radial_writer_open(radial_context *ctx, const char *path, radial_writer **out);
radial_status radial_writer_add(radial_context *ctx, radial_writer *writer,
                                const radial_dataset *data);
/* Puts the file in place. Releasing a writer without this leaves any old file as it was. */
radial_status radial_writer_finish(radial_context *ctx, radial_writer *writer);
void radial_writer_release(radial_writer *writer);
radial_status radial_write_bytes(radial_context *ctx, const char *path, const void *bytes,
                                 size_t size);

radial_status radial_mixture_save(radial_context *ctx, const radial_mixture *mix, const char *path);
radial_status radial_rbf_save(radial_context *ctx, const radial_rbf *net, const char *path);
/* Sets one of the two, and the other to NULL. */
radial_status radial_load(radial_context *ctx, const char *path, radial_mixture **mix,
                          radial_rbf **net);
radial_status radial_mixture_export(radial_context *ctx, const radial_mixture *mix,
                                    const char *path);
radial_status radial_rbf_export(radial_context *ctx, const radial_rbf *net, const char *path);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
