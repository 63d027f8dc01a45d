/* Judging a model. */
#ifndef RADIAL_EVALUATE_H
#define RADIAL_EVALUATE_H

#include "context.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct radial_rbf_scores {
    double mse, rmse, mae, r2; /* means over the targets; NaN for a classifier */
    double accuracy, log_loss; /* NaN for regression */
} radial_rbf_scores;

/* `confusion`, if not NULL, receives a classifier's true x predicted counts. */
radial_status radial_rbf_evaluate(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, radial_rbf_scores *out,
                                  double *confusion);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
