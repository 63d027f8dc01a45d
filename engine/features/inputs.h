/* Fitting the encoding of a supervised model's inputs to its training rows. */
#ifndef FEATURES_INPUTS_H
#define FEATURES_INPUTS_H

#include "core/fit.h"
#include "data/profile.h"
#include "features/schema.h"

enum encoding_style {
    ENCODE_FREELY,
    ENCODE_PLAINLY, /* no flags for missing cells, and a flag for each of up to 64 levels */
    ENCODE_AS_GIVEN /* also no dates, effects or bounds: each feature is a number or a level */
};

struct training_table {
    const radial_dataset *data; /* whose rows all have their targets */
    struct schema inputs, targets;
    struct feature *numbers, *target_numbers; /* of each field */
    struct view view; /* weighted, but neither shifted, scaled nor filled in */
    struct profile *profiles;
};

/* From the data and the targets, sets the rest, with `inputs` in `pool`. */
radial_status inputs_fit(struct fit *fit, struct pool *pool, enum encoding_style style,
                         struct training_table *table);
/* The same where the inputs are those of an earlier model. */
radial_status inputs_reuse(struct fit *fit, struct training_table *table);

#endif
