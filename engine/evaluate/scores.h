/* What the scores of regression and of classification share. */
#ifndef EVALUATE_SCORES_H
#define EVALUATE_SCORES_H

#include "evaluate/truth.h"
#include "radial/evaluate.h"

#define NO_SCORES ((radial_rbf_scores){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN})

/* Rows are predicted this many outputs at a time, so that memory does not grow with them. */
enum { BATCH_CELLS = 1 << 19 };

static inline size_t batch_rows(size_t rows, size_t outputs) {
    return min_size(rows, max_size(BATCH_CELLS / outputs, TILE_ROWS));
}

radial_status score_regression(radial_context *ctx, const radial_rbf *net,
                               const radial_dataset *data, const struct truth *truth,
                               radial_assessment *out);
radial_status score_classes(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                            const struct truth *truth, radial_decision decision,
                            radial_assessment *out, double *confusion);

/* Fails unless the network is a classifier to which the decision applies. */
radial_status decision_check(radial_context *ctx, const radial_rbf *net, radial_decision decision);
/* The class that one row's probabilities give. May overwrite the positive class's. */
size_t decide(radial_decision decision, double *probabilities, size_t classes);

#endif
