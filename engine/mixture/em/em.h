/* The state and the steps of EM. */
#ifndef MIXTURE_EM_EM_H
#define MIXTURE_EM_EM_H

#include "mixture/em/expect.h"
#include "mixture/job.h"
#include "mixture/select/prior.h"

struct em {
    const struct view *view;
    const double *floors; /* a variance that is added to each input */
    bool shrunk;          /* estimates use the prior, and the floors count as noise in the rows */
    double dof;           /* of the tails; 0: Gaussian */
    struct prior prior;   /* without `shrunk`, only its shape counts */
    struct moments moments;
    struct components model;
    double *costs; /* if shrunk: see prior_estimate */
    struct background background;
    bool local, single; /* see expect_options */
};

/* Gives a copy of another's state, or one whose settings are made, arrays for k components. */
radial_status em_allocate(radial_context *ctx, struct pool *pool, struct em *em, size_t k);
/* From the model to the moments. `assignments` may be NULL. */
radial_status em_expect(radial_context *ctx, struct em *em, struct assignment *assignments);
/* From the moments to the model; with `choose`, the prior's choices are revised. */
radial_status em_maximise(radial_context *ctx, struct em *em, bool choose);
/* The moments of `start`; if it has no covariances, those of the rows nearest to each mean. */
radial_status em_start(radial_context *ctx, struct em *em, const struct components *start);

/* Whether a rising sequence will gain less than `tolerance` from here on. Start it as NaNs. */
struct trend {
    double value, gain, ratio;
};
bool trend_settles(struct trend *trend, double value, double tolerance);
/* Whether the next pass may be in single precision, with `left` more allowed after it. The last
 * two never are: one gives the model, and one its score. */
bool trend_is_steep(struct trend trend, double tolerance, size_t left);

/* The option `ridge` in the view's units, or else a floor that only prevents a collapse. */
const double *plain_floors(struct mixture_job *job);

#endif
