/* Smooth minimisation by L-BFGS, through libLBFGS. */
#ifndef CORE_MINIMISE_H
#define CORE_MINIMISE_H

#include "core/context.h"

struct objective {
    size_t count;
    /* May be INFINITY where there is no value. */
    double (*evaluate)(void *user, const double *x, double *gradient);
    /* Is told the value after each iteration; may be NULL. */
    bool (*goes_on)(void *user, double value);
    void *user;
};

/* Moves x downhill until the iterations are spent or no step helps. */
radial_status minimise(radial_context *ctx, const struct objective *objective, int iterations,
                       double *x);

#endif
