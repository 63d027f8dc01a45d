#include "rbf/interpolate/partition.h"

struct descent {
    const struct partition *partition;
    const double *x;
    cell_visitor *visit;
    void *user;
};

/* Returns the least box that holds the supports of the node's cells, as if all had ends. */
static struct box measure(const struct partition *p, size_t index, struct box box) {
    struct node *node = &p->nodes[index];
    if (node->axis == LEAF)
        return support_of(p, box);
    struct box lower = measure(p, node->next, child_box(box, node, 0));
    struct box upper = measure(p, node->next + 1, child_box(box, node, 1));
    node->lower_end = lower.high[node->axis];
    node->upper_start = upper.low[node->axis];
    for (size_t a = 0; a < p->d; a++) {
        box.low[a] = lower.low[a] < upper.low[a] ? lower.low[a] : upper.low[a];
        box.high[a] = lower.high[a] > upper.high[a] ? lower.high[a] : upper.high[a];
    }
    return box;
}

void partition_measure(const struct partition *partition) {
    measure(partition, 0, partition->root);
}

static void visit_cell(const struct descent *s, size_t cell, const struct box *box) {
    const struct partition *p = s->partition;
    double weight = 1;
    double slopes[PATCH_INPUTS] = {0};
    for (size_t a = 0; a < p->d; a++) {
        double low = box->low[a];
        double high = box->high[a];
        bool is_upper = s->x[a] - low > high - s->x[a];
        if (is_upper ? high == p->root.high[a] : low == p->root.low[a])
            continue;
        double rate = (is_upper ? -0.5 : 0.5) / (p->overlap * (high - low));
        double t = 0.5 + rate * (s->x[a] - (is_upper ? high : low));
        if (t <= 0)
            return;
        if (t < 1) {
            double rise = 10 + t * (6 * t - 15);
            weight *= t * t * t * rise;
            slopes[a] = rate * 30 * (1 - t) * (1 - t) / (t * rise); /* of the logarithm, so far */
        }
    }
    for (size_t a = 0; a < p->d; a++)
        slopes[a] *= weight;
    s->visit(s->user, cell, weight, slopes);
}

/* Mostly there is one way down, which is taken without a branch. */
static void descend(const struct descent *s, size_t index, struct box box) {
    const struct node *nodes = s->partition->nodes;
    while (nodes[index].axis != LEAF) {
        const struct node *node = &nodes[index];
        bool reaches_upper = s->x[node->axis] > node->upper_start;
        if (reaches_upper & (s->x[node->axis] < node->lower_end))
            descend(s, node->next, child_box(box, node, 0));
        double *faces[2] = {box.high, box.low};
        faces[reaches_upper][node->axis] = node->cut;
        index = node->next + reaches_upper;
    }
    visit_cell(s, nodes[index].next, &box);
}

void partition_visit(const struct partition *partition, const double *x, cell_visitor *visit,
                     void *user) {
    descend(&(struct descent){partition, x, visit, user}, 0, partition->root);
}
