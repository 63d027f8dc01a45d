/* The distinct rows that an interpolant has its units on, arranged for solving. */
#ifndef RBF_INTERPOLATE_SITES_H
#define RBF_INTERPOLATE_SITES_H

#include "core/fit.h"
#include "data/view.h"

/* Rows with the same inputs make one site, with their total weight and their mean targets. */
struct sites {
    size_t count, d, outputs;
    double *x, *y, *weights;
    size_t *of_row;
};

/* No sites yet, but cleared room in scratch memory for that many. */
radial_status sites_new(radial_context *ctx, size_t room, size_t d, size_t outputs,
                        struct sites *out);
/* In scratch memory, in the order of the rows. Gives up, with a count of most + 1, at more. */
radial_status sites_of_view(struct fit *fit, const struct view *view, size_t most,
                            struct sites *out);

/*
 * Turns a tail's terms into Lagrange's basis, 1 at one site, its anchor, and 0 at the other
 * anchors. A term is its `count` values followed by its `terms` coefficients. One that is
 * `negligible` once the earlier ones are taken off, as on sites in a line, drops out. Returns the
 * number of anchors, whose places go to `pivots`; sites with more `trust` are preferred.
 */
size_t tail_lagrange(double *basis, size_t count, size_t terms, const double *trust,
                     const double *negligible, size_t *pivots);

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
