/*
 * With many components, most have no responsibility for any row of a tile whose rows lie close
 * together. This finds the others, and measures the distances to those alone.
 *
 * Component j's log density is h_j - (dof + d) / 2 ln(1 + q_j / dof), which falls as its remoteness
 * (dof + q_j) exp(-2 h_j / (dof + d)) rises. So components are compared without a logarithm.
 *
 * Two bounds on q_j spare most of the measuring: the distance to the tile's box and, in many
 * inputs, where a box is near everything, the q of the first half of the inputs.
 */
#ifndef MIXTURE_EM_NEARBY_H
#define MIXTURE_EM_NEARBY_H

#include "mixture/density.h"

struct nearby {
    const struct density *density;
    struct density head;     /* of the first half of the inputs alone; its d is 0 among few */
    double *shifts, *scales; /* remoteness_j = (q_j + shifts[j]) scales[j] */
    double *precisions;      /* k x d: the inverses of the variances */
    double *spreads;         /* k: at least the greatest eigenvalue of the correlations */
    double ratio;            /* of remoteness, beyond which a responsibility is negligible */
    double ceiling;          /* the background's remoteness; infinite without one */
};

/* In scratch memory. `dof` is 0 for Gaussians. `heights` are the h_j, `offsets` are added to the
 * q_j of a t, and `floor` is the background's log density in the same terms, or -infinity. */
radial_status nearby_prepare(radial_context *ctx, const struct components *c,
                             const struct density *density, double dof, const double *heights,
                             const double *offsets, double floor, struct nearby *out);

static inline size_t nearby_work_count(const struct density *density) {
    return (2 + 2 * density->d) * TILE_STRIDE + 2 * density->d + density->k;
}

/* For a tile without missing cells: lists the components that matter, gives each a column of q,
 * and returns their number. */
size_t nearby_distances(const struct nearby *nearby, enum isa isa, const struct tile *tile,
                        uint32_t *list, double *q, double *work);

#endif
