#include "data/neighbours.h"

#include <math.h>

enum { LEAF_POINTS = 12, SPREAD_POINTS = 32 };

static double coordinate(const struct kd_tree *tree, size_t place, size_t axis) {
    return tree->points[tree->order[place] * tree->d + axis];
}

/* Judged by a few of the points. */
static size_t widest_axis(const struct kd_tree *tree, size_t first, size_t end) {
    size_t widest = 0;
    double most = 0;
    for (size_t a = 0; a < tree->d; a++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t i = first; i < end; i += 1 + (end - first) / SPREAD_POINTS) {
            double x = coordinate(tree, i, a);
            low = x < low ? x : low;
            high = x > high ? x : high;
        }
        widest = high - low > most ? a : widest;
        most = high - low > most ? high - low : most;
    }
    return widest;
}

/* Hoare's selection. */
static void place_median(struct kd_tree *tree, ptrdiff_t low, ptrdiff_t high, ptrdiff_t middle,
                         size_t axis) {
    while (low < high) {
        double pivot = coordinate(tree, (size_t)middle, axis);
        ptrdiff_t i = low;
        ptrdiff_t j = high;
        while (i <= j) {
            while (coordinate(tree, (size_t)i, axis) < pivot)
                i++;
            while (coordinate(tree, (size_t)j, axis) > pivot)
                j--;
            if (i > j)
                break;
            uint32_t other = tree->order[i];
            tree->order[i++] = tree->order[j];
            tree->order[j--] = other;
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
}

static void build(struct kd_tree *tree, size_t first, size_t end, size_t leaf) {
    if (end - first <= leaf)
        return;
    size_t middle = (first + end) / 2;
    size_t axis = widest_axis(tree, first, end);
    place_median(tree, (ptrdiff_t)first, (ptrdiff_t)end - 1, (ptrdiff_t)middle, axis);
    tree->axes[middle] = (uint16_t)axis;
    build(tree, first, middle, leaf);
    build(tree, middle + 1, end, leaf);
}

static radial_status plant(radial_context *ctx, size_t count, size_t d, const double *points,
                           size_t leaf, struct kd_tree *out) {
    *out = (struct kd_tree){count, d, points, SCRATCH(ctx, uint32_t, count),
                            SCRATCH(ctx, uint16_t, count)};
    TRY(ctx->status);
    for (size_t i = 0; i < count; i++)
        out->order[i] = (uint32_t)i;
    build(out, 0, count, leaf);
    return RADIAL_OK;
}

radial_status spatial_order(radial_context *ctx, size_t count, size_t d, const double *points,
                            size_t run, uint32_t **out) {
    struct kd_tree tree;
    TRY(plant(ctx, count, d, points, run, &tree));
    *out = tree.order;
    return RADIAL_OK;
}

radial_status kd_tree_new(radial_context *ctx, size_t count, size_t d, const double *points,
                          struct kd_tree *out) {
    return plant(ctx, count, d, points, LEAF_POINTS, out);
}

struct query {
    const struct kd_tree *tree;
    size_t point, last;
    struct neighbour *found;
};

static inline void consider(const struct query *q, uint32_t other) {
    size_t d = q->tree->d;
    const double *x = q->tree->points + q->point * d;
    const double *y = q->tree->points + other * d;
    double sum = 0;
    for (size_t a = 0; a < d; a++)
        sum += (x[a] - y[a]) * (x[a] - y[a]);
    float squared = (float)sum;
    size_t i = q->last;
    if (squared >= q->found[i].squared_distance || other == q->point)
        return;
    for (; i > 0 && q->found[i - 1].squared_distance > squared; i--)
        q->found[i] = q->found[i - 1];
    q->found[i] = (struct neighbour){other, squared};
}

static void descend(const struct query *q, size_t first, size_t end) {
    const struct kd_tree *tree = q->tree;
    if (end - first <= LEAF_POINTS) {
        for (size_t i = first; i < end; i++)
            consider(q, tree->order[i]);
        return;
    }
    size_t middle = (first + end) / 2;
    size_t axis = tree->axes[middle];
    double beyond = tree->points[q->point * tree->d + axis] - coordinate(tree, middle, axis);
    descend(q, beyond < 0 ? first : middle + 1, beyond < 0 ? middle : end);
    if (beyond * beyond >= q->found[q->last].squared_distance)
        return;
    consider(q, tree->order[middle]);
    descend(q, beyond < 0 ? middle + 1 : first, beyond < 0 ? end : middle);
}

void kd_tree_nearest(const struct kd_tree *tree, size_t point, size_t wanted,
                     struct neighbour *out) {
    for (size_t i = 0; i < wanted; i++)
        out[i] = (struct neighbour){(uint32_t)point, INFINITY};
    descend(&(struct query){tree, point, wanted - 1, out}, 0, tree->count);
}
