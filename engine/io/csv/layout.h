/* Finding a text table's header and first row. doc/tables.md lists the rules. */
#ifndef IO_CSV_LAYOUT_H
#define IO_CSV_LAYOUT_H

#include "io/csv/sample.h"

struct layout {
    struct sample sample;
    const struct record *header; /* NULL if there is none */
    bool header_is_short;        /* it has no cell over the row names */
    size_t first;                /* the first of the sample's records that is a row */
    struct cursor rows;          /* where to start reading them */
};

/* Fills in the rest of a cleared layout from its sample. */
radial_status layout_find(radial_context *ctx, const radial_read_options *options,
                          struct layout *layout);

/* The first record that is as wide as the table and is no title, or the count of records. */
size_t first_fitting(const struct sample *sample);
/* The fullest record with words and no numbers over the numbers, before the first proper row. */
const struct record *find_header(const struct sample *sample);

#endif
