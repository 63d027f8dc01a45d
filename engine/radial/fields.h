/* What a model remembers of its columns. */
#ifndef RADIAL_FIELDS_H
#define RADIAL_FIELDS_H

#include "dataset.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* An input or target of a model. */
typedef struct radial_field {
    const char *name;
    bool ignored;              /* left out of the fit: new data need not have it */
    size_t level_count;        /* 0 for a quantity */
    const char *const *levels; /* the texts, or NULL where the levels are numbers */
    const double *level_values;
    const char *series; /* for a lagged column: its source, and its offset from time t */
    ptrdiff_t offset;
    bool is_date;                 /* its number is the days from 1970 */
    radial_date_order date_order; /* in which the training rows had day and month, if in any */
    double zone;                  /* of the clock that those days go by, in seconds east of UTC */
    const struct radial_encoding *encoding; /* the engine's own, like the next */
    const uint32_t *level_order;
    double far_below, far_above; /* far from all training rows; equal if that is not known */
} radial_field;

/* The numbers that the field takes in a single row: none if it is ignored; a 0 or 1 for each level
 * of a text with few levels; and else one. */
size_t radial_field_width(const radial_field *field);
/* The number for a text, without allocating: a date's days from 1970, or the place of a level from
 * 0, which is -1 if it was not seen in training. NaN for NULL and for what is not a date. */
double radial_field_value(const radial_field *field, const char *text);
/* For each field, counts the cells of `data` that are neither missing nor known to it: levels and
 * identifiers not seen in training, and texts that are not dates. Models take these as unknown. */
radial_status radial_fields_unseen(radial_context *ctx, const radial_field *fields, size_t count,
                                   const radial_dataset *data, size_t *unseen);
/* Likewise the numbers and dates that lie far outside the training rows, as a typo would. */
radial_status radial_fields_outlying(radial_context *ctx, const radial_field *fields, size_t count,
                                     const radial_dataset *data, size_t *outlying);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
