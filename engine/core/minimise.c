#include "core/minimise.h"

#include <float.h>
#include <lbfgs.h>
#include <math.h>
#include <string.h>

struct run {
    radial_context *ctx;
    const struct objective *objective;
};

static double evaluate(void *instance, const double *x, double *gradient, int count, double step) {
    const struct run *run = instance;
    (void)step;
    double value = check_cancelled(run->ctx) == RADIAL_OK
                       ? run->objective->evaluate(run->objective->user, x, gradient)
                       : NAN;
    if (isfinite(value))
        return value;
    memset(gradient, 0, (size_t)count * sizeof *gradient);
    return DBL_MAX; /* the line search backs away from this, but not from NaN */
}

static int stops(void *instance, const double *x, const double *gradient, double value,
                 double x_norm, double gradient_norm, double step, int count, int iteration,
                 int evaluations) {
    const struct objective *objective = ((const struct run *)instance)->objective;
    (void)x, (void)gradient, (void)x_norm, (void)gradient_norm, (void)step, (void)count,
        (void)iteration, (void)evaluations;
    return objective->goes_on && !objective->goes_on(objective->user, value);
}

radial_status minimise(radial_context *ctx, const struct objective *objective, int iterations,
                       double *x) {
    lbfgs_parameter_t settings;
    lbfgs_parameter_init(&settings);
    settings.m = 16;
    settings.max_iterations = iterations;
    settings.linesearch = LBFGS_LINESEARCH_BACKTRACKING_WOLFE;
    settings.max_linesearch = 20;
    if (lbfgs((int)objective->count, x, NULL, evaluate, stops, &(struct run){ctx, objective},
              &settings) == LBFGSERR_OUTOFMEMORY)
        return fail(ctx, RADIAL_NO_MEMORY, "out of memory");
    return ctx->status;
}
