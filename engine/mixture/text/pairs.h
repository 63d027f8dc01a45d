/*
 * How each text column depends on each other column, by mutual information less that of the same
 * columns with one of them permuted. Two columns that agree, such as a city and its country, are a
 * fact about those columns; latent classes are identified only from three (Kruskal 1977).
 */
#ifndef MIXTURE_TEXT_PAIRS_H
#define MIXTURE_TEXT_PAIRS_H

#include "mixture/text/rows.h"

struct dependence {
    size_t related_texts; /* those that depend on some other column */
    double strongest;     /* the most information between two text columns, in nats a row */
};

/* Whether a text that merely restates one other column is made missing throughout. The middle
 * choice spares texts whose agreement is the only dependence there is. */
enum muting { MUTE_NONE, MUTE_UNLESS_ALONE, MUTE_ALL };

/* For ranked rows. Keeps only the numbers on which some text depends. */
radial_status screen_columns(radial_context *ctx, struct mixed_rows *rows, uint64_t seed,
                             enum muting muting, struct dependence *out);

#endif
