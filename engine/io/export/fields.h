/* A model's columns in exported C. */
#ifndef IO_EXPORT_FIELDS_H
#define IO_EXPORT_FIELDS_H

#include "io/export/source.h"

/* For the opening comment. */
#define LEVEL_USAGE                                                                                \
    " * double model_level(int input, const char *text);\n"                                        \
    " *     What to put in x[input] for a text: a date's days from 1970, or the place of a "       \
    "level,\n"                                                                                     \
    " *     which is -1 if it was not seen in training. NAN for NULL and for what is not a "       \
    "date.\n"

/* Prints model_level, with `date_orders` and `number_days`, for the fields that are not ignored. */
radial_status source_levels(struct printer *printer, struct schema inputs);
/* Prints FEATURES, model_level, and `static void encode(const double *x, double *z)`, which sets
 * the features, with NAN for those that are missing or unknown. */
radial_status source_fields(struct printer *printer, struct schema inputs);
/* Defines `known`, with the pair `far` of each input. */
void source_far(struct printer *printer, struct schema inputs);

#endif
