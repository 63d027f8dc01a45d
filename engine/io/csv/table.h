/* Reading a text table into datasets. */
#ifndef IO_CSV_TABLE_H
#define IO_CSV_TABLE_H

#include "data/dataset.h"
#include "io/input.h"

/* Lives in the input's pool. NULL on failure. */
struct table *table_open(radial_context *ctx, struct input *input,
                         const radial_read_options *options);
/* All the rows that are left, or else a chunk of them. *out is NULL if there are none. */
radial_status table_read(radial_context *ctx, struct table *table, bool all, radial_dataset **out);

#endif
