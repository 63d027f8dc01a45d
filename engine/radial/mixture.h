/* Mixtures: clusters and densities. */
#ifndef RADIAL_MIXTURE_H
#define RADIAL_MIXTURE_H

#include "fields.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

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

/* A text column of a mixture. */
typedef struct radial_category {
    const char *name;
    size_t level_count;
    const char *const *levels;
    const double *shares; /* k x level_count; each row sums to 1 */
    double other;         /* the probability of a level that is not listed, in every cluster */
} radial_category;

typedef struct radial_mixture_parameters {
    size_t k, inputs;
    const char *const *names; /* may be NULL */
    const double *weights;    /* k; NULL: equal */
    const double *means;      /* k x inputs */
    /* One matrix per component, or one in all if shared; only the diagonals if diagonal. */
    const double *covariances;
    bool shared, diagonal;
    size_t free_parameters; /* what the criteria count; 0: all that are stored */
    /* Each component's cluster: from 1, in order. A last 0 marks the background, which takes stray
     * rows and is no cluster. NULL: each component is a cluster. */
    const size_t *clusters;
    size_t category_count;
    const radial_category *categories;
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

/* The clusters, each with its overall moments and shares of levels. */
radial_mixture_parameters radial_mixture_get(const radial_mixture *mix);
/* The Gaussians of which they are made. radial_mixture_new makes the same model from these. */
radial_mixture_parameters radial_mixture_components(const radial_mixture *mix);
/* Text columns are marked as ignored here, since a row may lack them. */
const radial_field *radial_mixture_inputs(const radial_mixture *mix, size_t *count);
const radial_value *radial_mixture_report(const radial_mixture *mix);

/* Each of these seven gives a row for each row of `data`. Clusters are numbered from 1. */
radial_status radial_mixture_assign(radial_context *ctx, const radial_mixture *mix,
                                    const radial_dataset *data, radial_dataset **out);
radial_status radial_mixture_posterior(radial_context *ctx, const radial_mixture *mix,
                                       const radial_dataset *data, radial_dataset **out);
radial_status radial_mixture_log_density(radial_context *ctx, const radial_mixture *mix,
                                         const radial_dataset *data, radial_dataset **out);
radial_status radial_mixture_tail_probability(radial_context *ctx, const radial_mixture *mix,
                                              const radial_dataset *data, radial_dataset **out);
/* Higher is odder, also among the rows that were fitted; in standard deviations, roughly. */
radial_status radial_mixture_anomaly(radial_context *ctx, const radial_mixture *mix,
                                     const radial_dataset *data, radial_dataset **out);
/* The name of the column without which the row would be least odd. It takes a pass for each. */
radial_status radial_mixture_blame(radial_context *ctx, const radial_mixture *mix,
                                   const radial_dataset *data, radial_dataset **out);
radial_status radial_mixture_impute(radial_context *ctx, const radial_mixture *mix,
                                    const radial_dataset *data, radial_dataset **out);
radial_status radial_mixture_evaluate(radial_context *ctx, const radial_mixture *mix,
                                      const radial_dataset *data, radial_mixture_scores *out);
/* The total, within and between scatter matrices of the clusters, each inputs x inputs. */
radial_status radial_mixture_scatter(radial_context *ctx, const radial_mixture *mix,
                                     const radial_dataset *data, double *total, double *within,
                                     double *between);

/*
 * One row, without allocating, from any thread. `x` holds the inputs of radial_mixture_get, NaN
 * where missing, and `levels` its text columns; `levels` or any entry may be NULL. Under full
 * covariances a row may lack RADIAL_MAX_ROW_MISSING inputs; with more, the answers are 0 and NaN.
 */
#define RADIAL_MAX_ROW_MISSING 64
size_t radial_mixture_assign_row(const radial_mixture *mix, const double *x,
                                 const char *const *levels);
/* Returns the log density. `posterior` receives a number for each cluster, unless it is NULL. */
double radial_mixture_posterior_row(const radial_mixture *mix, const double *x,
                                    const char *const *levels, double *posterior);

radial_status radial_mixture_sample(radial_context *ctx, const radial_mixture *mix, size_t rows,
                                    uint64_t seed, radial_dataset **out);
radial_status radial_mixture_given(radial_context *ctx, const radial_mixture *mix,
                                   const char *const *names, const double *values,
                                   radial_mixture **out);
/* The same, where a name whose entry in `levels` is not NULL is a text column with that level. */
radial_status radial_mixture_given_levels(radial_context *ctx, const radial_mixture *mix,
                                          const char *const *names, const double *values,
                                          const char *const *levels, radial_mixture **out);
radial_status radial_mixture_marginal(radial_context *ctx, const radial_mixture *mix,
                                      const char *const *names, radial_mixture **out);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
