/*
 * The sites in a partition that is graded to them: no cell's support holds more than a patch can,
 * so cells are small among dense sites and grow with the distance from them.
 */
#ifndef RBF_INTERPOLATE_SITE_TREE_H
#define RBF_INTERPOLATE_SITE_TREE_H

#include "rbf/interpolate/partition.h"
#include "rbf/interpolate/sites.h"

/* What suits a number of inputs. */
struct patch_shape {
    size_t size;       /* the sites of a patch */
    size_t in_support; /* the most of them in its cell's support; the rest surround that */
    size_t in_cell;    /* the most in the cell itself */
    double overlap;
    double thinning;  /* see struct neighbourhood */
    size_t wide_size; /* the same two for patches that must reach across gaps */
    double wide_thinning;
};

/* The sites under a node. */
struct span {
    uint32_t first, count;
    uint32_t leader;  /* the one that stands for them all, seen from afar */
    double isolation; /* the greatest among the others */
};

struct cell {
    struct box box;
    uint32_t first, count;
};

struct site_tree {
    struct patch_shape shape;
    struct sites sites; /* scaled, and in the tree's order; without `of_row` */
    /* For each site, the distance to the one that stands for it: as in a farthest-point ordering,
     * those isolated by more than r make an even sample with a spacing of about r. */
    double *isolation;
    struct partition partition;
    struct span *spans; /* for each node */
    struct cell *cells;
};

static inline double square_between(size_t d, const double *x, const double *y) {
    double sum = 0;
    for (size_t a = 0; a < d; a++)
        sum += (x[a] - y[a]) * (x[a] - y[a]);
    return sum;
}

/* In scratch memory. Each input is multiplied by its entry of `scales`. */
radial_status site_tree_build(struct fit *fit, const struct sites *sites, const double *scales,
                              struct site_tree *out);
/* Makes room in the patches for more sites around their supports, and spreads those wider. */
void site_tree_reach_across_gaps(struct site_tree *tree);

/*
 * The sites nearest to a box, beginning with all those in its support. Beyond that, a site is
 * passed over unless its isolation is `thinning` times its distance, so that a dense survey track
 * or cluster nearby leaves room for the sites on the other side.
 */
struct neighbourhood {
    struct box box;
    double thinning;
    bool leaves_out; /* for a box that is a point c: the sites with |(x - c) . normal| < 1 */
    double normal[PATCH_INPUTS];
};

/* Finds up to `most` <= PATCH_SIZE sites, and returns their number. Fewer are found only if there
 * are no more. */
size_t site_tree_select(const struct site_tree *tree, struct neighbourhood around, size_t most,
                        uint32_t *members);

#endif
