/* A sample of rows that is predicted again and again, each time with one column changed. */
#ifndef EVALUATE_PROBE_H
#define EVALUATE_PROBE_H

#include "evaluate/truth.h"

#define UNUSED_INPUT SIZE_MAX

struct probe {
    const radial_rbf *net;
    const radial_dataset *data;
    size_t *places;  /* of each input among the data's columns, or UNUSED_INPUT */
    double *weights; /* which sum to 1 */
    size_t outputs;
    double *predictions; /* rows x outputs */
};

radial_status probe_open(radial_context *ctx, const radial_rbf *net, const radial_dataset *sample,
                         struct probe *out);
/* Sets the predictions, with row t's cell of column `place` taken from row picks[t] of `cells`. */
radial_status probe_predict(radial_context *ctx, const struct probe *probe, size_t place,
                            struct column cells, const size_t *picks);

#endif
