/* Projection pursuit: cutting a group of rows by planes, wherever it is unlike one Gaussian. */
#ifndef MIXTURE_SELECT_CUT_H
#define MIXTURE_SELECT_CUT_H

#include "mixture/select/subsample.h"

struct pieces {
    size_t *rows;   /* of the sample, piece after piece */
    size_t *ends;   /* of each piece among them; needs room for one for each row */
    size_t count;   /* of pieces */
    bool misfit;    /* the rows are clearly not one Gaussian */
    bool promising; /* the projections alone suggest a gain */
};

/* Reorders the first `rows` of pieces->rows. Makes the best cut, however poor, unless they cannot
 * be parted; then those, down to `depth` in all, that seem to pay. */
radial_status cut_into_pieces(radial_context *ctx, const struct subsample *sample, size_t rows,
                              size_t depth, struct pieces *pieces);

#endif
