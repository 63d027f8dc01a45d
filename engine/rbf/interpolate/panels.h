/*
 * A large positive definite matrix, factored on several threads and open to cancellation, which one
 * call to LAPACK is not. Panel J holds some columns from the top down to the end of their diagonal
 * block, row-major, so that half the memory serves and each step is one contiguous product.
 * The cuts depend on the order alone, and so do the bits.
 */
#ifndef RBF_INTERPOLATE_PANELS_H
#define RBF_INTERPOLATE_PANELS_H

#include "core/fit.h"

struct panels {
    size_t n, width, count;
    double *cells;
};

struct panel {
    size_t first, width; /* its columns; it has first + width rows */
    double *cells;
};

/* Uncleared scratch memory. With `whole`, one panel holds the entire matrix. */
radial_status panels_new(radial_context *ctx, size_t n, bool whole, struct panels *out);
struct panel panel_at(const struct panels *panels, size_t index);
/* The threads that are worth starting. */
size_t panels_threads(const radial_context *ctx, const struct panels *panels);

/* Sets *definite false, without failing, if the matrix is not. */
radial_status panels_factor(struct fit *fit, const struct panels *panels, bool *definite);
/* After factoring: replaces the n x count matrix B by A^-1 B. */
void panels_solve(const struct panels *panels, size_t count, double *b);
/* After factoring: the diagonal of A^-1 from `first` on, into out[first ..]. The cost is cubic in
 * the number of these entries, not in n. */
radial_status panels_inverse_diagonal(struct fit *fit, const struct panels *panels, size_t first,
                                      double *out);

#endif
