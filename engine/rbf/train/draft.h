/*
 * A network in training. Only its nonlinear parameters are searched: the weights are always the
 * best for them (variable projection), so the objective's gradient is the one with the weights held
 * still.
 */
#ifndef RBF_TRAIN_DRAFT_H
#define RBF_TRAIN_DRAFT_H

#include "rbf/job.h"
#include "rbf/train/ridge.h"

struct draft {
    struct network net;
    struct ridge ridge;
    /* A log scale for each input, which all units share; then for each unit its centre, and what
     * it adds to those log scales. A width is 1 / scale. */
    double *nonlinear;
};

static inline size_t nonlinear_count(const struct network *net) {
    return (2 * net->units + 1) * net->d;
}

static inline double *draft_center(const struct draft *draft, size_t unit) {
    return draft->nonlinear + (2 * unit + 1) * draft->net.d;
}

static inline double *draft_scales(const struct draft *draft, size_t unit) {
    return draft_center(draft, unit) + draft->net.d;
}

/* No units yet, but scales to suit about `units` of them. Like the rest, in scratch memory. */
radial_status draft_new(struct rbf_job *job, size_t units, struct draft *out);
/* A copy with `units` in all: the first ones, or more, which are at the origin and weigh 0. */
radial_status draft_copy(radial_context *ctx, const struct draft *draft, size_t units,
                         struct draft *out);
/* Brings the network up to date with the nonlinear parameters, and solves for its weights. */
radial_status draft_solve(radial_context *ctx, const struct view *view, bool tune,
                          struct draft *draft);
/* Fails if the last solve found no solution. */
radial_status draft_check(radial_context *ctx, const struct draft *draft);
/* Of ridge.objective by the nonlinear parameters, after a solve on the same rows. */
radial_status draft_gradient(radial_context *ctx, const struct view *view,
                             const struct draft *draft, double *gradient);

#endif
