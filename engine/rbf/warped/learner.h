/*
 * A learner: one network of Gaussian units on warped inputs, trained end to end by Adam.
 *
 *     z_a = the sum of the rises of axis a up to x_a, less its mean; rise = first rise exp(r + u_a)
 *     f   = bias + slopes z + sum over a of curve_a(x_a)
 *           + sum over j of weight_j exp(-sum over a of (scale_ja (z_a - centre_ja))^2)
 *
 * A curve is piecewise linear on the same knots, with rises of either sign. A rise that grows makes
 * a threshold, and scales that shrink leave a unit with few inputs. The objective is the negative
 * log likelihood, plus a normal prior on the weights, the slopes, the curves' rises and each r.
 */
#ifndef RBF_WARPED_LEARNER_H
#define RBF_WARPED_LEARNER_H

#include "kernels/batch.h"
#include "rbf/train/loss.h"
#include "rbf/warped/axes.h"

#include <stdint.h>

/* What the learners of a committee have in common. */
struct layout {
    struct axes axes;
    const struct loss *loss;
    enum isa isa;
    size_t units, outputs; /* two classes need one output */
    size_t columns;        /* of the view's targets */
    size_t rows, batch;    /* of a learner's training, and of a batch */
    bool has_curves;
    /* Where each kind of parameter starts, after the centres. The padded counts are the strides. */
    size_t padded_units, padded_terms;
    size_t scales, weights, log_rises, log_gains, curves, count;
    float *baselines; /* as in struct loss_batch, at first */
};

/* Of a curved axis. */
struct lines {
    struct polyline z, curve;
};

/* The columns of a batch. A learner needs them only during a call. */
struct workspace {
    float *powers; /* z^2 of the curved axes; then the terms: z, 1 and the units */
    float *places, *targets, *outputs;
    float *by_powers;
    float *coefficients, *by_coefficients, *gradient;
    struct lines *lines; /* for each curved axis */
};

struct learner {
    const struct layout *layout;
    struct adam adam;
    float *baselines;
    size_t steps;
};

/* For `rows` training rows. `layout->axes` must be set. */
radial_status layout_finish(const struct rbf_job *job, size_t units, size_t rows,
                            struct layout *layout);
radial_status workspace_new(radial_context *ctx, const struct layout *layout,
                            struct workspace *out);
/* Starts each unit near a different one of the first `count` listed rows of `cells`. */
radial_status learner_new(radial_context *ctx, const struct layout *layout, const float *cells,
                          const uint32_t *rows, size_t count, uint64_t seed,
                          const struct workspace *work, struct learner *out);
/* After a step on the listed rows: moves each unit of little weight near one of them, with the
 * scales of a unit of much weight. Otherwise a third of the units end up doing nothing. */
void learner_revive(struct learner *learner, const float *cells, const uint32_t *rows,
                    const struct workspace *work);

/* Gives the lines of each curved axis, for these parameters. */
void learner_tabulate(const struct layout *layout, const float *values, struct lines *lines);
/* Sets work->gradient, of the negative log likelihood of one batch of the listed rows. */
void learner_gradient(const struct learner *learner, const float *cells, const uint32_t *rows,
                      const struct workspace *work);
/* One step, at `factor` times the usual rates. */
void learner_step(struct learner *learner, const float *cells, const uint32_t *rows, double factor,
                  const struct workspace *work);
/* Writes count x columns outputs for consecutive packed rows, with these values as parameters. */
void learner_outputs(const struct layout *layout, const float *values, const float *cells,
                     size_t count, const struct workspace *work, double *out);

#endif
