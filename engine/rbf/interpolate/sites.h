/* The distinct rows that an interpolant has its units on, arranged for solving. */
#ifndef RBF_INTERPOLATE_SITES_H
#define RBF_INTERPOLATE_SITES_H

#include "data/view.h"

enum { MAX_SITES = 20000 };

/* Rows with the same inputs make one site, with their total weight and their mean targets. */
struct sites {
    size_t count, d, outputs;
    double *x, *y, *weights;
    size_t *of_row;
};

/* In scratch memory, in the order of the rows. */
radial_status sites_of_view(radial_context *ctx, const struct view *view, struct sites *out);

/*
 * Some of the sites, with a few set apart as anchors, whose values settle the tail. The units'
 * weights must be orthogonal to the tail, so those of the anchors follow from the free sites'.
 */
struct anchored {
    size_t free, anchors, terms; /* there are fewer anchors than terms if some are dependent */
    size_t *order;               /* the free sites, then the anchors */
    double *lagrange;            /* free x anchors: the tail at each, from its anchors' values */
    double *coefficients;        /* terms x anchors: the tail's bias and slopes, from the same */
};

/* For a tail of `terms`: 0, 1 or 1 + d. The free sites stay in the order of `chosen`. */
radial_status sites_anchor(radial_context *ctx, const struct sites *sites, const size_t *chosen,
                           size_t count, size_t terms, struct anchored *out);

#endif
