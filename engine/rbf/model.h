/* A finished network, in the data's own units. */
#ifndef RBF_MODEL_H
#define RBF_MODEL_H

#include "features/schema.h"
#include "radial/rbf.h"
#include "rbf/intervals/noise.h"
#include "rbf/intervals/spread.h"
#include "rbf/layer.h"

struct radial_rbf {
    struct object object;
    struct schema inputs, targets;
    const radial_value *report;
    struct network network; /* its slopes apply to x - origin */
    double *origin;         /* NULL: zeros */
    double *ranges;         /* the least and greatest value of each output; NULL: any */
    struct noise noise;     /* for intervals, unless they came from a format 1 file: */
    struct old_spread spread;

    /* Derived from the above. */
    const char **names, **target_names;
    double *centre; /* taken off each row, and what a missing input is taken to be */
    bool encodes;   /* a single row's numbers are not yet the features */
    struct layer layer;
    struct unit_lanes *lanes; /* for the plain units, then for each warp */
    enum isa isa;             /* for single rows, which need no context */
};

static inline bool rbf_classifies(const radial_rbf *net) {
    return net->targets.fields[0].level_count > 0;
}

static inline double in_range(const radial_rbf *net, size_t output, double y) {
    const double *range = net->ranges ? net->ranges + 2 * output : NULL;
    return !range ? y : y < range[0] ? range[0] : y > range[1] ? range[1] : y;
}

/* The same for `rows` values of each output, with the outputs `stride` apart. */
static inline void keep_in_range(const radial_rbf *net, size_t rows, size_t stride, double *y) {
    for (size_t o = 0; net->ranges && o < net->layer.outputs; o++)
        for (size_t t = 0; t < rows; t++)
            y[o * stride + t] = in_range(net, o, y[o * stride + t]);
}

/* Completes a new object whose `inputs` and `targets` are set: checks and copies the parameters,
 * but for their names. Without a report, it gets that of a model that was given. */
radial_status rbf_finish(radial_context *ctx, radial_rbf *net,
                         const radial_rbf_parameters *parameters);

/* radial_rbf_predict_row, for a row of features. */
void rbf_features_row(const radial_rbf *net, const double *x, double *out);

/* radial_rbf_fit within a call, without the backtest of a series. The scratch pool owns the result.
 */
radial_status rbf_fit(radial_context *ctx, const radial_dataset *data,
                      const radial_rbf_options *given, radial_rbf **out);

/* Checks and copies. */
radial_status network_of_parameters(radial_context *ctx, struct pool *pool,
                                    const radial_rbf_parameters *p, struct network *net);
radial_rbf_parameters network_parameters(const struct network *network);

/* The network's encoded inputs in `data`, less its centre, and room for `targets` more features. */
radial_status rbf_view(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                       size_t targets, struct view *view);

#endif
