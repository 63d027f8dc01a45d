/* A finished network, in the data's own units. */
#ifndef RBF_MODEL_H
#define RBF_MODEL_H

#include "features/schema.h"
#include "radial/rbf.h"
#include "rbf/layer.h"

struct radial_rbf {
    struct object object;
    struct schema inputs, targets;
    const radial_value *report;
    struct network network; /* its slopes apply to x - origin */
    double *origin;         /* NULL: zeros */
    /* Output o has the interval +- sqrt(spread[2 o] / spread[2 o + 1]) (-ln(1 - level))^powers[o].
     * Where the bias is all of spread[2 o + 1], far from the data, the output's distance from
     * means[o] adds to that root in square. Without intervals, the spread has no outputs. */
    struct network spread;
    double *powers;

    /* Derived from the above. */
    const char **names, **target_names;
    double *centre; /* taken off each row, and what a missing input is taken to be */
    double *means;  /* of the outputs at the spread's centres */
    struct layer layer;
    struct unit_lanes *lanes; /* for the plain units, then for each warp */
    enum isa isa;             /* for single rows, which need no context */
};

static inline bool rbf_classifies(const radial_rbf *net) {
    return net->targets.fields[0].level_count > 0;
}

/* Completes a new object whose `inputs` and `targets` are set: checks and copies the parameters,
 * but for their names. Without a report, it gets that of a model that was given. */
radial_status rbf_finish(radial_context *ctx, radial_rbf *net,
                         const radial_rbf_parameters *parameters);

/* Checks and copies what intervals need, after rbf_finish. */
radial_status rbf_set_spread(radial_context *ctx, radial_rbf *net,
                             const radial_rbf_parameters *spread, const double *powers);

/* radial_rbf_fit within a call, without the backtest of a series. The scratch pool owns the result.
 */
radial_status rbf_fit(radial_context *ctx, const radial_dataset *data,
                      const radial_rbf_options *options, radial_rbf **out);

radial_rbf_parameters network_parameters(const struct network *network);

/* The network's encoded inputs in `data`, less its centre, and room for `targets` more features. */
radial_status rbf_view(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                       size_t targets, struct view *view);

#endif
