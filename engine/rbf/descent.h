/* Ways of improving the shape of a draft. Each leaves the weights for the caller to solve anew. */
#ifndef RBF_DESCENT_H
#define RBF_DESCENT_H

#include "rbf/draft.h"

/* What may move. */
struct freedom {
    bool centers, shared_scales, own_scales;
    bool round; /* all inputs' scales move together */
};

/* The free variables v, in which a step of 1 is a large one: shape = start + gain v[place]. */
struct variables {
    size_t count;
    double *values, *gradient;
    size_t *places; /* for each number of the shape, like the rest */
    double *start, *gains, *shape_gradient;
};

radial_status variables_new(const struct rbf_job *job, const struct draft *draft,
                            struct freedom freedom, struct variables *out);
/* Moves the draft to `values` and solves it. */
radial_status variables_apply(radial_context *ctx, const struct view *view,
                              const struct variables *v, const double *values, struct draft *draft);
/* Sets v->gradient, of ridge.objective. */
radial_status variables_gradient(radial_context *ctx, const struct view *view,
                                 const struct draft *draft, struct variables *v);

/* Adam, on runs of the rows, which must be in random order. */
radial_status descend_adam(struct rbf_job *job, const struct view *view, struct freedom freedom,
                           size_t steps, struct draft *draft);

/* These minimise ridge.objective + |v|^2, which keeps the units from chasing noise, and report each
 * iteration. */
typedef radial_status descent(struct rbf_job *job, const struct view *view, struct freedom freedom,
                              struct draft *draft);
descent descend_lbfgs, descend_marquardt;

/* A larger problem would take minutes for each step. */
enum { MARQUARDT_MOST_COLUMNS = 4096 };

#endif
