/*
 * A large positive definite matrix, factored as A = U'U on several threads and open to
 * cancellation, which one call to LAPACK is not. A panel holds PANEL columns from the top down to
 * the end of their diagonal block, row-major, so that half the memory serves. The order of the sums
 * depends on the matrix's order alone, and so do the bits.
 */
#ifndef RBF_INTERPOLATE_PANELS_H
#define RBF_INTERPOLATE_PANELS_H

#include "core/fit.h"
#include "kernels/panel.h"

struct panels {
    size_t count;
    double *cells;
};

/* Uncleared scratch memory, for an order of n rounded up to whole panels. */
radial_status panels_new(radial_context *ctx, size_t n, struct panels *out);
/* The threads that are worth starting. */
size_t panels_threads(const radial_context *ctx, const struct panels *panels);

static inline double *panel_row(const struct panels *panels, size_t panel, size_t row) {
    return panels->cells + (panel * (panel + 1) / 2 * PANEL + row) * PANEL;
}

static inline double *panels_diagonal(const struct panels *panels, size_t i) {
    return panel_row(panels, i / PANEL, i) + i % PANEL;
}

/* Sets *definite false, without failing, if the matrix is not. */
radial_status panels_factor(struct fit *fit, const struct panels *panels, bool *definite);
/* After factoring: replaces B, of `count` columns, by A^-1 B, and gives the diagonal of B'A^-1 B.
 */
void panels_solve(const struct panels *panels, size_t count, double *b, double *energies);
/* After factoring: the diagonal of A^-1 from `first` on, into out[first ..]. The cost is cubic in
 * the number of these entries, not in the order. */
radial_status panels_inverse_diagonal(struct fit *fit, const struct panels *panels, size_t first,
                                      double *out);

#endif
