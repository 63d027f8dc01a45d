/* What a method of training networks is given, and the methods. */
#ifndef RBF_JOB_H
#define RBF_JOB_H

#include "core/fit.h"
#include "data/profile.h"
#include "mixture/components.h"
#include "radial/rbf.h"
#include "rbf/layer.h"

/* Some of the job's rows, gathered, and the rows x outputs predictions made for them without their
 * help. */
struct held_out {
    struct view view;
    double *outputs;
};

static inline double held_out_error(const struct held_out *held_out, size_t row, size_t output) {
    const struct view *view = &held_out->view;
    return held_out->outputs[row * view->targets + output] -
           gathered_cells(view, view->inputs + output)[row];
}

struct rbf_job {
    radial_rbf_options options;
    struct fit fit;
    /* The encoded inputs, centred and perhaps scaled, then the targets: standardised (but not
     * centred if the tail is "none"), or a 0-or-1 column for each class. No cell is missing, and
     * every weight is positive. Everything below is in its units, and so is a method's result:
     * a method may change the targets' shift and scale. */
    struct view view;
    struct profile *profiles;
    bool classifies;
    bool gives_logits; /* for a method to set, if it trains a classifier on the log loss */
    bool is_series;    /* the rows are in order of time */
    enum basis basis;
    enum tail tail; /* TAIL_COUNT: for the method to choose */
    double *width;  /* the option, for each input; NULL: for the method to choose */
    /* The option `centers`: means is NULL without it, weights and covariances unless a mixture. */
    struct components centers;
    struct network init; /* the option's network; of no units without it */
    double error_scale;  /* turns a mean squared error into the data's units */
    struct held_out
        held_out;      /* for a method to set, if it can; else the training errors stand in */
    size_t *held_rows; /* which of the job's rows those are; may be NULL */
    bool *is_read;     /* for each input, whether any unit reads it; NULL: all */
    size_t moved; /* without them: the parameters that were fitted to them, beyond the weights */
    struct surface *surface; /* set by centers = "all" if it takes patches; in the model's pool */
};

/* Leaves the result in scratch memory. */
typedef radial_status rbf_method(struct rbf_job *job, struct network *out);

rbf_method train_auto, train_lms, train_linear, train_ols, train_lm, train_lbfgs, train_tail,
    train_interpolant;

#endif
