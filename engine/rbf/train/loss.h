/*
 * The losses. Each is a sum over rows of w l(f, y), for outputs f, targets y and a row weight w:
 *
 *     squared   l = (f - y)^2, for each target apart
 *     softmax   l = ln(sum over k of exp f_k) - f_y, the log loss of the row's class y
 *     brier     l = the mean over k of (f_k - [y = k])^2, for least squares on classes
 */
#ifndef RBF_TRAIN_LOSS_H
#define RBF_TRAIN_LOSS_H

#include "data/view.h"

/* The targets of a mini-batch, and its outputs, as in kernels/batch.h. */
struct loss_batch {
    size_t rows, count;
    const float *targets, *weights;
    float *outputs;
    /* For each output: the mean squared error of recent batches, or the class's share of rows. */
    float *baselines;
};

struct loss {
    bool is_joint; /* all outputs have one loss */
    /* l for a row of a gathered view, from the `count` outputs that start with `first`. */
    double (*of_row)(const struct view *view, size_t row, size_t first, size_t count,
                     const double *outputs);
    /* Replaces the outputs by the gradient of the negative log likelihood. NULL: not for batches.
     */
    void (*differentiate)(enum isa isa, const struct loss_batch *batch);
};

extern const struct loss squared_loss, softmax_loss, brier_loss;

/* How many outputs share a loss. */
static inline size_t loss_span(const struct loss *loss, size_t outputs) {
    return loss->is_joint ? outputs : 1;
}

#endif
