/* RBF networks: regression, classification and interpolation. */
#ifndef RADIAL_RBF_H
#define RADIAL_RBF_H

#include "fields.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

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

/* A warp moves each input by a piecewise linear shift, which is given at the input's knots and is 0
 * at the first, at the last and beyond them. Its units see x + shift(x) in place of x, and it adds
 * its slopes times shift(x) to the outputs. The warps have the network's last units. */
typedef struct radial_rbf_warps {
    size_t count;         /* 0: none, and the rest is not read */
    const size_t *starts; /* inputs + 1: input a has the knots from starts[a] up to starts[a + 1] */
    const double *knots;  /* of each input none, or at least two that rise */
    const size_t *ends;   /* count + 1: warp i has the units from ends[i] up to ends[i + 1] */
    const double *shifts; /* count x all the knots */
    const double *slopes; /* count x inputs x outputs */
} radial_rbf_warps;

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
    radial_rbf_warps warps;
} radial_rbf_parameters;

radial_rbf_options radial_rbf_defaults(void);
radial_status radial_rbf_fit(radial_context *ctx, const radial_dataset *data,
                             const radial_rbf_options *options, radial_rbf **out);
radial_status radial_rbf_new(radial_context *ctx, const radial_rbf_parameters *parameters,
                             radial_rbf **out);
radial_rbf *radial_rbf_retain(const radial_rbf *net);
void radial_rbf_release(radial_rbf *net);

/* Here the inputs are the network's features, and each class is an output. The features start with
 * one for each number of a single row; any others follow. A surface of patches has centers, but no
 * widths, weights, bias or slopes. */
radial_rbf_parameters radial_rbf_get(const radial_rbf *net);
const radial_field *radial_rbf_inputs(const radial_rbf *net, size_t *count);
/* A classifier has one target, whose levels are the classes. */
const radial_field *radial_rbf_targets(const radial_rbf *net, size_t *count);
/* outputs x 2: the least and greatest value that each may take, or -DBL_MAX and DBL_MAX. NULL if
 * the network has no such bounds. */
const double *radial_rbf_ranges(const radial_rbf *net);
const radial_value *radial_rbf_report(const radial_rbf *net);

radial_status radial_rbf_predict(radial_context *ctx, const radial_rbf *net,
                                 const radial_dataset *data, radial_dataset **out);
/* Writes rows x outputs values; a classifier's outputs are its probabilities. */
radial_status radial_rbf_predict_into(radial_context *ctx, const radial_rbf *net,
                                      const radial_dataset *data, double *out);
/* The same for one row, without allocating. x holds radial_field_width numbers for each input in
 * turn: a number as it is, NaN if missing, and for a text see radial_field_value. */
void radial_rbf_predict_row(const radial_rbf *net, const double *x, double *out);
radial_status radial_rbf_probabilities(radial_context *ctx, const radial_rbf *net,
                                       const radial_dataset *data, radial_dataset **out);
radial_status radial_rbf_interval(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, double level, radial_dataset **out);
/* Writes rows x outputs x the numbers of a single row: the slope along each. */
radial_status radial_rbf_gradient(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, double *out);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
