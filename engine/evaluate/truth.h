/* The known targets of a dataset's rows, in the terms of a network's outputs. */
#ifndef EVALUATE_TRUTH_H
#define EVALUATE_TRUTH_H

#include "evaluate/rows.h"
#include "radial/rbf.h"

struct truth {
    const radial_field *fields;
    const struct column **columns;
    size_t targets;
    size_t classes; /* 0 for regression */
    size_t outputs;
    struct view weighed;
    double *class_of_text; /* by the column's code, if it holds texts */
};

radial_status truth_open(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                         struct truth *out);
/* A target's values: numbers, or places among the classes; NaN where missing. An unknown class or
 * an infinite value is an error. */
radial_status truth_read(radial_context *ctx, const struct truth *truth, size_t target,
                         size_t first, size_t count, double *out);
radial_status fail_no_target(radial_context *ctx, const struct truth *truth, size_t target);

/* The outputs for some consecutive rows, rows x outputs. */
radial_status predict_rows(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                           size_t first, size_t count, double *out);

/* As in scikit-learn, a probability counts as at least the machine's epsilon. */
static inline double log_loss_of(double probability) {
    return -log(probability < 0x1p-52 ? 0x1p-52 : probability);
}

#endif
