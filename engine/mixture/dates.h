/* A mixture's dates, which it models as days from 1970. */
#ifndef MIXTURE_DATES_H
#define MIXTURE_DATES_H

#include "mixture/model.h"

/* A column as the input's numbers, in scratch memory. For a date, a number that is not one, as
 * 20200331 is, counts as days, so that a mixture takes its own means. A number outside the field's
 * `far` is a code for "no data", and is missing. */
radial_status input_numbers(radial_context *ctx, const radial_field *field,
                            const struct column *column, size_t rows, struct column *out);

/* Replaces a packed column of days of input `a` by ISO texts: of days, or of seconds if the input
 * spans only a few. Where `given`, which may be NULL, has a cell, that stays as it was. */
radial_status days_to_texts(radial_context *ctx, const radial_mixture *mix, size_t a,
                            const struct column *given, size_t rows, struct column *column);

#endif
