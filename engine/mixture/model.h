/* A finished mixture, in the data's own units. */
#ifndef MIXTURE_MODEL_H
#define MIXTURE_MODEL_H

#include "features/schema.h"
#include "mixture/categories.h"
#include "mixture/density.h"
#include "radial/mixture.h"

/* For the odds between components, a row is drawn in to this many of the mixture's standard
 * deviations, where a squared distance still has four exact decimals. */
#define FARTHEST 1e6

struct radial_mixture {
    struct object object;
    struct schema inputs;
    const radial_value *report;
    /* All three are over the inputs that are not ignored, and their weights sum to 1. */
    struct components components; /* in the order of their clusters, then any background */
    struct components members;    /* the same without the background */
    struct components clusters;   /* the overall moments of each */
    size_t *cluster_of;           /* for each component, from 1; 0 for the background */
    struct categories categories; /* by component */
    radial_category *cluster_categories;
    const char **names;
    const radial_field **fields; /* of the numeric inputs */
    double *centre;     /* the clusters' mean, which is taken off each row before scoring */
    double *deviations; /* their standard deviation in each input */
    double *zeros;      /* one for each component */
    bool *common;       /* inputs that are independent and alike in every component */
    bool *constant;     /* common inputs that never varied in training */
    struct density density;
    /* For tail probabilities: a list that grows as calls need them, while holding the flag. */
    _Atomic(const struct null_law *) null_laws;
    atomic_bool adding_null_law;
    struct heap *heap;
};

/* Whether some cluster is made of several components. */
static inline bool mixture_is_grouped(const radial_mixture *mix) {
    return mix->clusters.k < mix->members.k;
}

/* The variance that marks an input as constant: just wide enough for single precision, so that any
 * real change stands out. */
double constant_variance(double value);

/* A model that was not fitted, but came by `method`. */
radial_status mixture_new(radial_context *ctx, const radial_mixture_parameters *parameters,
                          const char *method, radial_mixture **out);
/* Completes a new object whose `inputs` and `report` are set: checks and copies the parameters,
 * but for their names. */
radial_status mixture_finish(radial_context *ctx, radial_mixture *mix,
                             const radial_mixture_parameters *parameters);

radial_mixture_parameters components_parameters(const struct components *c);

/* The column of `data` for each numeric input, in scratch memory. */
radial_status mixture_match(radial_context *ctx, const radial_mixture *mix,
                            const radial_dataset *data, const struct column ***out);
/* The mixture's inputs in `data`, less its centre, and room for `targets` more features. */
radial_status mixture_view(radial_context *ctx, const radial_mixture *mix,
                           const radial_dataset *data, size_t targets, struct view *view);
/* Packs the common inputs at their means. They cannot change a posterior, but one that was constant
 * in training and has moved would drown all the others in rounding. */
void mute_common_inputs(const radial_mixture *mix, struct view *view);

#endif
