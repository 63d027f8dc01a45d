/* Ways of improving the nonlinear parameters of a draft. The caller then solves the weights anew.
 */
#ifndef RBF_TRAIN_DESCENT_H
#define RBF_TRAIN_DESCENT_H

#include "rbf/train/draft.h"

/* What may move. */
struct freedom {
    bool centers, shared_scales, own_scales;
    bool round; /* all inputs' scales move together */
};

/* The free variables v, in which a step of 1 is a large one: parameter = start + gain v[place]. */
struct variables {
    size_t count;
    double *values, *gradient;
    size_t *places; /* for each nonlinear parameter, like the rest */
    double *start, *gains, *full_gradient;
};

radial_status variables_new(const struct rbf_job *job, const struct draft *draft,
                            struct freedom freedom, struct variables *out);
/* Moves the draft's nonlinear parameters to `values`. */
void variables_apply(const struct variables *v, const double *values, struct draft *draft);
/* Sets v->gradient, of ridge.objective. */
radial_status variables_gradient(radial_context *ctx, const struct view *view,
                                 const struct draft *draft, struct variables *v);

struct course {
    const struct view *view;
    struct freedom freedom;
    size_t steps;
    double tolerance; /* the least gain of a step, for each row, that is worth another */
    bool reports;     /* each step is an iteration of the fit */
    bool is_near;     /* it starts near the least, and may take full steps at once */
};

typedef radial_status descent(struct rbf_job *job, struct course course, struct draft *draft);

/* Takes all its steps, on runs of the rows, which must be in random order. Never reports. */
descent descend_adam;
/* These minimise ridge.objective + |v|^2, which keeps the units from chasing noise. */
descent descend_lbfgs, descend_marquardt;

/* Counts a step of one of those two. False if it is to be the last. */
bool course_goes_on(struct fit *fit, struct course *course, const struct draft *draft, double gain);

/* A larger problem would be slow to solve, and to interrupt. */
enum { MARQUARDT_MOST_COLUMNS = 2500 };

#endif
