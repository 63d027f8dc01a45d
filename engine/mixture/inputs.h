/* From a dataset's columns to a job's view and start, and from the view's units back. */
#ifndef MIXTURE_INPUTS_H
#define MIXTURE_INPUTS_H

#include "mixture/model.h"
#include "mixture/text/text.h"

struct input_needs {
    bool takes_missing;
    bool places_centres; /* and so works in the data's own units unless told otherwise */
};

/* The model's inputs, and which of them the method sees. */
struct inputs {
    struct view view;
    struct profile *profiles;
    size_t *columns; /* in the dataset */
    size_t *seen;    /* the input behind each of the job's features */
    struct text_columns texts;
};

/* Sets the mixture's fields, and the job's view and `init`. */
radial_status prepare_inputs(struct mixture_job *job, struct input_needs needs,
                             const radial_dataset *data, radial_mixture *mix, struct inputs *out);

/* Takes the components in the given order. */
radial_status to_data_units(const struct mixture_job *job, const struct inputs *in,
                            const struct components *found, const size_t *order,
                            struct components *out);

#endif
