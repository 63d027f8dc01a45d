/* Finding a text table's separator, its header and its first row. doc/tables.md lists the rules. */
#ifndef FILES_LAYOUT_H
#define FILES_LAYOUT_H

#include "files/sample.h"

struct layout {
    struct sample sample;
    const struct record *header; /* NULL if there is none */
    bool header_is_short;        /* it has no cell over the row names */
    size_t first;                /* the first of the sample's records that is a row */
    struct cursor rows;          /* where to start reading them */
};

radial_status layout_find(radial_context *ctx, struct cursor text,
                          const radial_read_options *options, const struct markers *markers,
                          struct layout *layout);

#endif
