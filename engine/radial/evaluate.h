/* Judging and explaining a model. doc/evaluation.md defines each measure. */
#ifndef RADIAL_EVALUATE_H
#define RADIAL_EVALUATE_H

#include "mixture.h"
#include "options.h"
#include "rbf.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Scores */

/* A score that does not apply is NaN. The last four are those of the positive class against the
 * rest or, if there is none, means over the classes. */
typedef struct radial_rbf_scores {
    double mse, rmse, mae, r2; /* means over the targets */
    double accuracy, log_loss;
    double auc, average_precision, precision, recall;
} radial_rbf_scores;

#define RADIAL_NO_CLASS SIZE_MAX

/* How a classifier's probabilities become a label. */
typedef struct radial_decision {
    /* Among the target's levels. In scores of two classes, RADIAL_NO_CLASS stands for the second,
     * unless the first has under 40% of the rows. */
    size_t positive;
    double threshold; /* the positive class wins from this probability on; NaN: the likeliest */
} radial_decision;

/* The place of a class among the target's levels. A class that is a number is given as its text. */
radial_status radial_rbf_class(radial_context *ctx, const radial_rbf *net, const char *name,
                               size_t *out);

typedef struct radial_assessment {
    radial_rbf_scores model;
    radial_rbf_scores baseline; /* of always giving these rows' mean, or their classes' shares */
    size_t rows;                /* that have a target and a weight */
    size_t positive;
} radial_assessment;

/* `confusion`, if not NULL, receives a classifier's true x predicted counts of rows. */
radial_status radial_rbf_assess(radial_context *ctx, const radial_rbf *net,
                                const radial_dataset *data, const radial_decision *decision,
                                radial_assessment *out, double *confusion);
/* The same with no decision, for the model's scores alone. */
radial_status radial_rbf_evaluate(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, radial_rbf_scores *out,
                                  double *confusion);
/* The rows that can be scored: all but those of a class that the network does not know. */
radial_status radial_rbf_scorable(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, radial_dataset **out);

/* radial_rbf_predict with a threshold. Below it, the likeliest of the other classes wins. */
radial_status radial_rbf_decide(radial_context *ctx, const radial_rbf *net,
                                const radial_dataset *data, radial_decision decision,
                                radial_dataset **out);
/* A row for each distinct probability of the positive class, or for a sample of a million, the
 * highest first: threshold, precision, recall, false_positive_rate, and the share selected. */
radial_status radial_rbf_thresholds(radial_context *ctx, const radial_rbf *net,
                                    const radial_dataset *data, size_t positive,
                                    radial_dataset **out);

/* Folds */

/* The rows are dealt at random, each class of a target of labels evenly. */
typedef struct radial_fold_options {
    size_t folds;
    double hold_out; /* a share of the rows: makes one fold of that size instead */
    uint64_t seed;
    const char *groups; /* a column: rows that agree in it stay together */
    int ordered;        /* train only on rows before the test rows */
    const char *time;   /* the same, in the order of this column of numbers or dates */
} radial_fold_options;

radial_fold_options radial_fold_defaults(void);
size_t radial_fold_count(const radial_fold_options *options);
/* The rows of fold `index`, and those to train on. The caller owns both. */
radial_status radial_validation_fold(radial_context *ctx, const radial_dataset *data,
                                     const radial_fold_options *options, size_t index,
                                     radial_dataset **train, radial_dataset **test);

/* Fits a network for each fold and scores it there. Gives the means over the folds, the rows in
 * all, and the last network's place of the positive class. `fit` and `folds` may be NULL.
 * `positive` names a class; with NULL, the first fold chooses. `threshold` may be NaN. */
radial_status radial_rbf_cross_validate(radial_context *ctx, const radial_dataset *data,
                                        const radial_rbf_options *fit,
                                        const radial_fold_options *folds, const char *positive,
                                        double threshold, radial_assessment *out);

/* Explanations */

typedef struct radial_explain_options {
    size_t rows; /* the most to use, drawn at random; 0: chosen */
    uint64_t seed;
} radial_explain_options;

typedef struct radial_importance {
    const char *name;
    double importance; /* the rise in mean squared error or log loss when the column is shuffled */
    double sd;         /* its standard error */
} radial_importance;

radial_explain_options radial_explain_defaults(void);
/* Writes an entry for each of radial_rbf_inputs, the largest first. */
radial_status radial_rbf_importance(radial_context *ctx, const radial_rbf *net,
                                    const radial_dataset *data,
                                    const radial_explain_options *options, radial_importance *out);
/* Partial dependence: values of an input, then the mean of each output with all rows set to it. */
radial_status radial_rbf_effect(radial_context *ctx, const radial_rbf *net,
                                const radial_dataset *data, const char *column,
                                const radial_explain_options *options, radial_dataset **out);

typedef struct radial_description radial_description;

typedef struct radial_describe_options {
    size_t resamples; /* refits that measure stability; 0: none */
    uint64_t seed;
    const radial_mixture_options *fit; /* of those refits; NULL: the method in the model's report */
} radial_describe_options;

radial_describe_options radial_describe_defaults(void);
radial_status radial_mixture_describe(radial_context *ctx, const radial_mixture *mix,
                                      const radial_dataset *data,
                                      const radial_describe_options *options,
                                      radial_description **out);
/* A record of `clusters` and `overall`, with the fields that mix:describe has in Lua. */
const radial_value *radial_description_get(const radial_description *description);
void radial_description_release(radial_description *description);

extern const radial_option radial_fold_option_table[], radial_explain_option_table[],
    radial_describe_option_table[];

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
