/* Choosing a text table's separator, by trying each on its first rows. */
#ifndef IO_CSV_SEPARATOR_H
#define IO_CSV_SEPARATOR_H

#include "io/csv/sample.h"

/* The sample under the options' separator, or else under the one that suits the text best. */
radial_status sample_separated(radial_context *ctx, struct cursor text,
                               const radial_read_options *options, const struct markers *markers,
                               struct sample *sample);

#endif
