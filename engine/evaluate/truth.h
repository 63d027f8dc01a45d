/* A dataset's known targets and a network's outputs, side by side, a tile at a time. */
#ifndef EVALUATE_TRUTH_H
#define EVALUATE_TRUTH_H

#include "evaluate/rows.h"

struct truth {
    const radial_field *fields;
    const struct column **columns;
    size_t targets;
    size_t classes; /* 0 for regression */
    struct view weighed;
    double *class_of_text; /* by the column's code, if it holds texts */
};

/* A tile of one target: numbers, or places among the classes. A missing one is 0, and weighs 0. */
struct known {
    size_t count;
    double values[TILE_ROWS], weights[TILE_ROWS];
};

radial_status truth_open(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                         struct truth *out);
/* The tile from row `first`. An unknown class or an infinite value is an error. */
radial_status truth_read(radial_context *ctx, const struct truth *truth, size_t target,
                         size_t first, struct known *out);
radial_status fail_no_target(radial_context *ctx, const struct truth *truth, size_t target);

/* The outputs for a batch of rows, so that memory does not grow with the rows. */
struct predictions {
    const radial_rbf *net;
    const radial_dataset *data;
    size_t outputs, batch_rows, first; /* SIZE_MAX before the first batch */
    double *batch;
};

radial_status predictions_open(radial_context *ctx, const radial_rbf *net,
                               const radial_dataset *data, struct predictions *out);
/* The outputs of a row and of the rest of its tile, rows x outputs. NULL on failure. */
const double *predictions_at(radial_context *ctx, struct predictions *predictions, size_t row);

static inline const radial_field *first_target(const radial_rbf *net) {
    size_t count = 0;
    return radial_rbf_targets(net, &count);
}

static inline size_t output_count(const radial_rbf *net) {
    size_t count = 0;
    size_t classes = radial_rbf_targets(net, &count)->level_count;
    return classes ? classes : count;
}

/* As in scikit-learn, a probability counts as at least the machine's epsilon. */
static inline double log_loss_of(double probability) {
    return -log(probability < 0x1p-52 ? 0x1p-52 : probability);
}

#endif
