/* The shapes that covariances may take, and their maximum-likelihood estimates. */
#ifndef MIXTURE_EM_SHAPE_H
#define MIXTURE_EM_SHAPE_H

#include "mixture/em/regroup.h"

struct shape {
    const char *name;
    bool may_be_diagonal, may_be_full;
    bool round;  /* one variance serves all inputs */
    bool shared; /* one matrix serves all components */
};

/* NULL means "auto". With `shrunk`, that leaves the choice open; without, it is "full". */
radial_status shape_choose(radial_context *ctx, const char *name, size_t d, bool shrunk,
                           const struct shape **out);
/* The narrowest shape, other than "spherical", that holds these covariances. */
const struct shape *shape_of(const struct components *c);
/* Of the whole mixture; 0 for "auto". */
size_t shape_free_parameters(const struct shape *shape, size_t k, size_t d);

/* Replaces each value by their mean. */
void average_out(size_t count, double *values);

/* Sets the weights and means of `out`. A component without rows keeps a trace of weight. */
void estimate_locations(const struct moments *m, struct components *out);
/* Sets its covariances. One without rows gets the pooled covariance. */
void estimate_covariances(const struct shape *shape, const struct moments *m,
                          struct components *out);

#endif
