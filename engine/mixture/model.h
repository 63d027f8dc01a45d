/* A finished mixture, in the data's own units. */
#ifndef MIXTURE_MODEL_H
#define MIXTURE_MODEL_H

#include "features/schema.h"
#include "mixture/density.h"
#include "radial/mixture.h"

struct radial_mixture {
    struct object object;
    struct schema inputs;
    const radial_value *report;
    struct components components; /* over the inputs that are not ignored */
    const char **names;
    double *centre; /* the mixture's mean, which is taken off each row before scoring */
    bool *common;   /* inputs that are independent and alike in every component */
    bool *constant; /* common inputs that never varied in training */
    struct density density;
    /* For tail probabilities: a list that grows as calls need them, while holding the flag. */
    _Atomic(const struct tail_scale *) tail_scales;
    atomic_bool adding_tail_scale;
    struct heap *heap;
};

/* The variance that marks an input as constant: just wide enough for single precision, so that any
 * real change stands out. */
double constant_variance(double value);

/* Completes a new object whose `inputs` are set: checks and copies the parameters, but for their
 * names. Without a report, it gets that of a model that was given. */
radial_status mixture_finish(radial_context *ctx, radial_mixture *mix,
                             const radial_mixture_parameters *parameters);

radial_mixture_parameters components_parameters(const struct components *c);

/* The mixture's inputs in `data`, less its centre, and room for `targets` more features. */
radial_status mixture_view(radial_context *ctx, const radial_mixture *mix,
                           const radial_dataset *data, size_t targets, struct view *view);
/* Packs the common inputs at their means. They cannot change a posterior, but one that was constant
 * in training and has moved would drown all the others in rounding. */
void mute_common_inputs(const radial_mixture *mix, struct view *view);

#endif
