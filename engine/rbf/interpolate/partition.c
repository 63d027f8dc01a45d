#include "rbf/interpolate/partition.h"

struct descent {
    const struct partition *partition;
    const double *x;
    cell_visitor *visit;
    void *user;
    struct box box;
};

static bool is_supported(const struct descent *s, size_t a) {
    const struct partition *p = s->partition;
    double low = s->box.low[a];
    double high = s->box.high[a];
    double margin = p->overlap * (high - low);
    return (s->x[a] > low - margin || low == p->root.low[a]) &&
           (s->x[a] < high + margin || high == p->root.high[a]);
}

static void visit_cell(const struct descent *s, size_t cell) {
    const struct partition *p = s->partition;
    double weight = 1;
    double slopes[PATCH_INPUTS] = {0};
    for (size_t a = 0; a < p->d; a++) {
        double low = s->box.low[a];
        double high = s->box.high[a];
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

static void descend(struct descent *s, size_t index) {
    const struct node *node = &s->partition->nodes[index];
    if (node->axis == LEAF) {
        visit_cell(s, node->next);
        return;
    }
    for (size_t side = 0; side < 2; side++) {
        double *face = side ? &s->box.low[node->axis] : &s->box.high[node->axis];
        double before = *face;
        *face = node->cut;
        if (is_supported(s, node->axis))
            descend(s, node->next + side);
        *face = before;
    }
}

void partition_visit(const struct partition *partition, const double *x, cell_visitor *visit,
                     void *user) {
    descend(&(struct descent){partition, x, visit, user, partition->root}, 0);
}
