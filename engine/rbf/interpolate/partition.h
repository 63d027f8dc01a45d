/*
 * A k-d tree whose leaves, the cells, carry a partition of unity. A cell's support is the cell
 * widened on each face by `overlap` times its side, and without end on the faces of the root.
 * Along each input its weight rises across [low - margin, low + margin] as the quintic smoothstep
 * 10 t^3 - 15 t^4 + 6 t^5 and falls likewise about `high`, so it has two continuous derivatives.
 */
#ifndef RBF_INTERPOLATE_PARTITION_H
#define RBF_INTERPOLATE_PARTITION_H

#include "kernels/patch.h"

#include <math.h>

/* Halved that often, a side is near the rounding of its ends. */
enum { LEAF = PATCH_INPUTS, CUTS_PER_INPUT = 44 };

struct box {
    double low[PATCH_INPUTS], high[PATCH_INPUTS];
};

struct node {
    double cut;
    uint32_t axis; /* or LEAF */
    uint32_t next; /* the lower child, which the upper follows; for a leaf, its cell's number */
    /* Along the axis, where the lower child's cells' supports end and the upper's begin. */
    double lower_end, upper_start;
};

struct partition {
    size_t d, node_count, cell_count;
    double overlap;
    struct box root;
    struct node *nodes;
};

static inline struct box child_box(struct box box, const struct node *node, size_t side) {
    *(side ? &box.low[node->axis] : &box.high[node->axis]) = node->cut;
    return box;
}

static inline struct box support_of(const struct partition *partition, struct box box) {
    for (size_t a = 0; a < partition->d; a++) {
        double margin = partition->overlap * (box.high[a] - box.low[a]);
        box.low[a] -= margin;
        box.high[a] += margin;
    }
    return box;
}

/* Sets the nodes' ends and starts, which partition_visit needs. */
void partition_measure(const struct partition *partition);

/* `slopes` are the derivatives of the weight, which is positive and not yet normalised. */
typedef void cell_visitor(void *user, size_t cell, double weight, const double *slopes);
/* Visits the cells whose supports hold x, in the order of their numbers. */
void partition_visit(const struct partition *partition, const double *x, cell_visitor *visit,
                     void *user);

#endif
