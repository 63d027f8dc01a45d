/*
 * The steps of a Cholesky factorisation A = U'U on panels: runs of rows of PANEL numbers each.
 * They are laid out as a product needs them, so none of BLAS's repacking is needed.
 */
#ifndef KERNELS_PANEL_H
#define KERNELS_PANEL_H

#include "core/isa.h"

#include <stddef.h>

enum { PANEL = 32 };

struct panel_kernels {
    /* The squared distances from `count` x d points, for an even count, to the d x PANEL others. */
    void (*distances)(size_t count, size_t d, const double *points, const double *others,
                      double *out);
    /* c -= u'b, where u and b have `count` rows and c is square. */
    void (*subtract)(size_t count, const double *u, const double *b, double *c);
    /* Replaces the square b by u'^-1 b, for an upper triangular u. If they are the same, it is
     * replaced by U and U', with NaN on the diagonal unless it is positive definite. */
    void (*substitute)(const double *u, double *b);
};
DECLARE_KERNELS(panel)

#endif
