/*
 * Gaussians on a row with missing cells. All components share the row's pattern, so they take the
 * vector lanes. With precision P and z = x - mean, the missing cells M have conditional covariance
 * C = P_MM^-1 and mean z_M = -C P_MO z_O, and the marginal density of the rest is the density at
 * the completed row times |2 pi C|^(1/2).
 */
#ifndef KERNELS_MISSING_H
#define KERNELS_MISSING_H

#include "core/isa.h"
#include "kernels/tile.h"

#include <stdint.h>

/* In each array the component is the last index, and runs to `k`, a multiple of MAX_LANES. */
struct missing_model {
    size_t k, d;
    bool diagonal;
    const double *means;      /* d x k */
    const double *precisions; /* d x d x k, or d x k if diagonal */
};

/* The rows of a tile that lack a cell, gathered into a tile of their own. */
struct incomplete {
    size_t count, padded;
    uint32_t places[TILE_ROWS];     /* in the first tile */
    uint32_t starts[TILE_ROWS + 1]; /* of each row among the missing cells */
    uint32_t *inputs, *cells;       /* of each missing cell; the second is its place in x */
    double *x;
    /* Under each of MAX_LANES components, which is the last index: each missing cell's conditional
     * mean, and each row's volume, -ln |2 pi C|. */
    double *fills, *volumes;
    double *work;
};

/* Where the sums of r C go: for component j, entry a, b <= a is at sums[j * stride + a * width +
 * b]. With a width of 0, only the diagonal is added. */
struct uncertainty {
    const double *r; /* the first tile's */
    double *sums;
    size_t stride, width;
};

struct missing_kernels {
    /* `memory` holds missing_work_count doubles. */
    void (*gather)(size_t d, const struct tile *tile, double *memory, struct incomplete *out);
    /* Sets the fills for the next MAX_LANES of `count` components, from `first` on. Then either
     * sets the volumes, if `to` is NULL, or adds r C to it. */
    void (*complete)(const struct missing_model *model, size_t first, size_t count,
                     const struct incomplete *rows, const struct uncertainty *to);
};
DECLARE_KERNELS(missing)

/* Puts the fills of a lane in their cells. */
static inline void incomplete_fill(const struct incomplete *rows, size_t lane, double *x) {
    for (size_t i = 0; i < rows->starts[rows->count]; i++)
        x[rows->cells[i]] = rows->fills[i * MAX_LANES + lane];
}

static inline size_t missing_work_count(const struct missing_model *model) {
    size_t d = model->d;
    return d == 0 ? 0
                  : ((MAX_LANES + 2) * d + MAX_LANES) * TILE_STRIDE +
                        (model->diagonal ? 2 : 2 * d + 2) * d * MAX_LANES;
}

#endif
