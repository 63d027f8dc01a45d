/* What the search for K adds to an E-step: Student-t tails, each row's two best components, and
 * the test of which components are near a tile. */
#ifndef KERNELS_TAILS_H
#define KERNELS_TAILS_H

#include "core/isa.h"
#include "kernels/tile.h"

struct tails_kernels {
    /* With z = 1 + (q + offset) / dof, and `present` cells in each row: replaces q by
     * (dof + present) ln z, and gives the row's weight u = (1 + present / dof) / z and ln z + u. */
    void (*bend)(double dof, double offset, size_t rows, const double *present, double *q,
                 double *u, double *misfit);
    /* Multiplies r by u, or by `most` if that is less, clearing any below `negligible`. Adds the
     * old r to *count, and returns the sum of r misfit. */
    double (*weigh)(size_t rows, double negligible, double most, const double *u,
                    const double *misfit, double *r, double *count);
    /* For l_j = peaks[j] - q_j / 2, three columns: the best j, the second best, and their gap. */
    void (*rank)(size_t k, const double *peaks, size_t rows, const double *q, double *out);
    /* Lowers `best` to (q + shift) scale, and says whether that was ever below `ratio` times it. */
    bool (*compete)(size_t rows, double shift, double scale, double ratio, const double *q,
                    double *best);
    /* The middle of some values, and half their range. `rows` may be any number but 0. */
    void (*span)(size_t rows, const double *x, double *middle, double *radius);
};
DECLARE_KERNELS(tails)

#endif
