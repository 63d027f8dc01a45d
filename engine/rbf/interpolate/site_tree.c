#include "rbf/interpolate/site_tree.h"

#include <string.h>

/* By the number of inputs. Rough surfaces gain nothing from larger patches; smooth ones gain about
 * as much in error as they lose in time. */
static const struct patch_shape SHAPES[PATCH_INPUTS] = {
    {32, 24, 16, 0.15, 0.1, 32, 0.1},
    {64, 48, 23, 0.25, 0.2, 96, 0.7},
    {128, 96, 40, 0.15, 0.2, 160, 0.7},
    {192, 136, 48, 0.12, 0.2, 192, 0.7},
};

enum { SITES_PER_POLL = 1 << 15 };

struct builder {
    struct fit *fit;
    struct site_tree *tree;
    uint32_t *order;
    size_t capacity;
};

static radial_status add_nodes(struct builder *b, size_t count) {
    radial_context *ctx = b->fit->ctx;
    struct partition *p = &b->tree->partition;
    if (p->node_count + count > b->capacity) {
        b->capacity = 2 * b->capacity + b->tree->sites.count / 7 + count;
        struct node *nodes = pool_raw(ctx, &ctx->scratch, b->capacity, sizeof *nodes);
        struct span *spans = pool_raw(ctx, &ctx->scratch, b->capacity, sizeof *spans);
        TRY(ctx->status);
        for (size_t i = 0; i < p->node_count; i++) {
            nodes[i] = p->nodes[i];
            spans[i] = b->tree->spans[i];
        }
        p->nodes = nodes;
        b->tree->spans = spans;
    }
    while (count-- > 0)
        p->nodes[p->node_count++] = (struct node){.axis = LEAF};
    return RADIAL_OK;
}

/* Moves the sites below the cut to the front, and counts them. Every site is swapped, which is
 * quicker than a branch that cannot be predicted. */
static inline __attribute__((always_inline)) uint32_t separate(size_t d, double *x, uint32_t *order,
                                                               uint32_t count, struct node node) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        double row[PATCH_INPUTS];
        bool is_below = x[i * d + node.axis] < node.cut;
        uint32_t site = order[i];
        memcpy(row, x + i * d, d * sizeof *x);
        memmove(x + i * d, x + below * d, d * sizeof *x);
        memcpy(x + below * d, row, d * sizeof *x);
        order[i] = order[below];
        order[below] = site;
        below += is_below;
    }
    return below;
}

/* Cuts a leaf's longest side, so that evenly spread sites would fill a whole number of cells on
 * either hand. It stays a leaf if no number lies between the ends. */
static radial_status split(struct builder *b, size_t index, const struct box *box) {
    struct site_tree *tree = b->tree;
    struct span span = tree->spans[index];
    size_t d = tree->sites.d;
    struct node node = {.next = (uint32_t)tree->partition.node_count};
    for (uint32_t a = 1; a < d; a++)
        if (box->high[a] - box->low[a] > box->high[node.axis] - box->low[node.axis])
            node.axis = a;
    double cells = fmax(2, round(span.count / (0.8 * (double)tree->shape.in_cell)));
    double low = box->low[node.axis];
    node.cut = low + floor(cells / 2) / cells * (box->high[node.axis] - low);
    if (!(node.cut > low && node.cut < box->high[node.axis]))
        return RADIAL_OK;
    TRY(add_nodes(b, 2));
    double *x = tree->sites.x + span.first * d;
    uint32_t *order = b->order + span.first;
    uint32_t below = d == 1   ? separate(1, x, order, span.count, node)
                     : d == 2 ? separate(2, x, order, span.count, node)
                     : d == 3 ? separate(3, x, order, span.count, node)
                              : separate(4, x, order, span.count, node);
    tree->partition.nodes[index] = node;
    tree->spans[node.next] = (struct span){span.first, below};
    tree->spans[node.next + 1] = (struct span){span.first + below, span.count - below};
    return RADIAL_OK;
}

static inline bool holds(const struct box *box, size_t d, const double *x) {
    bool inside = true;
    for (size_t a = 0; a < d; a++)
        inside &= (x[a] >= box->low[a]) & (x[a] <= box->high[a]);
    return inside;
}

/* The count is exact up to the most that a support may hold. */
static size_t count_within(const struct site_tree *tree, size_t index, const struct box *box) {
    const struct node *node = &tree->partition.nodes[index];
    size_t count = 0;
    for (; node->axis != LEAF; node = &tree->partition.nodes[index]) {
        bool reaches_above = box->high[node->axis] >= node->cut;
        if (reaches_above && box->low[node->axis] < node->cut)
            count += count_within(tree, node->next, box);
        if (count > tree->shape.in_support)
            return count;
        index = node->next + reaches_above;
    }
    struct span span = tree->spans[index];
    for (size_t i = span.first; i < span.first + span.count; i++)
        count += holds(box, tree->sites.d, tree->sites.x + i * tree->sites.d);
    return count;
}

/* Splits the leaves that hold too many sites, or with `by_support`, whose supports do. */
static radial_status subdivide(struct builder *b, size_t index, struct box box, size_t depth,
                               bool by_support) {
    struct site_tree *tree = b->tree;
    if (tree->spans[index].count > SITES_PER_POLL)
        TRY(fit_poll(b->fit));
    if (tree->partition.nodes[index].axis == LEAF && depth < CUTS_PER_INPUT * tree->sites.d) {
        struct box support = support_of(&tree->partition, box);
        if (by_support ? count_within(tree, 0, &support) > tree->shape.in_support
                       : tree->spans[index].count > tree->shape.in_cell)
            TRY(split(b, index, &box));
    }
    struct node node = tree->partition.nodes[index];
    for (size_t side = 0; side < 2 && node.axis != LEAF; side++)
        TRY(subdivide(b, node.next + side, child_box(box, &node, side), depth + 1, by_support));
    return RADIAL_OK;
}

/* Within a cell, each site stands for the later ones that are nearest to it. */
static void isolate_in_cell(struct site_tree *tree, struct span *span) {
    size_t d = tree->sites.d;
    const double *x = tree->sites.x + span->first * d;
    span->leader = span->first;
    for (size_t i = 1; i < span->count; i++) {
        double least = INFINITY;
        for (size_t j = 0; j < min_size(i, tree->shape.in_cell); j++) {
            double square = square_between(d, x + i * d, x + j * d);
            least = square < least ? square : least;
        }
        tree->isolation[span->first + i] = sqrt(least);
        span->isolation = fmax(span->isolation, sqrt(least));
    }
}

/* Numbers the cells, and lets the more central of two children's leaders stand for the other. */
static radial_status summarise(struct builder *b, size_t index, struct box box) {
    struct site_tree *tree = b->tree;
    struct node *node = &tree->partition.nodes[index];
    struct span *span = &tree->spans[index];
    size_t d = tree->sites.d;
    if (node->axis == LEAF) {
        node->next = (uint32_t)tree->partition.cell_count++;
        tree->cells[node->next] = (struct cell){box, span->first, span->count};
        isolate_in_cell(tree, span);
        return RADIAL_OK;
    }
    if (span->count > SITES_PER_POLL)
        TRY(fit_poll(b->fit));
    for (size_t side = 0; side < 2; side++)
        TRY(summarise(b, node->next + side, child_box(box, node, side)));
    const struct span *children = &tree->spans[node->next];
    if (children[0].count == 0 || children[1].count == 0) {
        *span = children[children[0].count == 0];
        return RADIAL_OK;
    }
    double middle[PATCH_INPUTS];
    for (size_t a = 0; a < d; a++)
        middle[a] = (box.low[a] + box.high[a]) / 2;
    const double *lower = tree->sites.x + children[0].leader * d;
    const double *upper = tree->sites.x + children[1].leader * d;
    size_t winner = square_between(d, upper, middle) < square_between(d, lower, middle);
    double apart = sqrt(square_between(d, lower, upper));
    tree->isolation[children[1 - winner].leader] = apart;
    span->leader = children[winner].leader;
    span->isolation = fmax(apart, fmax(children[0].isolation, children[1].isolation));
    return RADIAL_OK;
}

radial_status site_tree_build(struct fit *fit, const struct sites *sites, const double *scales,
                              struct site_tree *out) {
    radial_context *ctx = fit->ctx;
    size_t count = sites->count;
    size_t d = sites->d;
    size_t outputs = sites->outputs;
    *out = (struct site_tree){SHAPES[d - 1], .isolation = SCRATCH(ctx, double, count),
                              .partition = {.d = d, .overlap = SHAPES[d - 1].overlap}};
    TRY(sites_new(ctx, count, d, outputs, &out->sites));
    out->sites.count = count;
    out->shape.size = min_size(out->shape.size, round_up(count, TILE_PADDING));
    out->shape.wide_size = min_size(out->shape.wide_size, round_up(count, TILE_PADDING));
    struct builder b = {fit, out, SCRATCH(ctx, uint32_t, count)};
    struct box *root = &out->partition.root;
    TRY(add_nodes(&b, 1));
    out->spans[0] = (struct span){0, (uint32_t)count};
    for (size_t i = 0; i < count; i++) {
        b.order[i] = (uint32_t)i;
        for (size_t a = 0; a < d; a++) {
            double x = out->sites.x[i * d + a] = sites->x[i * d + a] * scales[a];
            root->low[a] = i == 0 || x < root->low[a] ? x : root->low[a];
            root->high[a] = i == 0 || x > root->high[a] ? x : root->high[a];
        }
    }
    TRY(subdivide(&b, 0, *root, 0, false));
    TRY(subdivide(&b, 0, *root, 0, true));
    for (size_t i = 0; i < count; i++) {
        out->sites.weights[i] = sites->weights[b.order[i]];
        for (size_t o = 0; o < outputs; o++)
            out->sites.y[i * outputs + o] = sites->y[b.order[i] * outputs + o];
    }
    out->cells = SCRATCH(ctx, struct cell, out->partition.node_count / 2 + 1);
    TRY(ctx->status);
    TRY(summarise(&b, 0, *root));
    out->isolation[out->spans[0].leader] = INFINITY;
    return RADIAL_OK;
}

void site_tree_reach_across_gaps(struct site_tree *tree) {
    tree->shape.size = tree->shape.wide_size;
    tree->shape.thinning = tree->shape.wide_thinning;
}

/* Distances are squared here. A site in the support counts as at -1. */
struct selection {
    const struct site_tree *tree;
    struct neighbourhood around;
    struct box support, box; /* the latter is that of the node at hand */
    double margin;           /* added to a distance for thinning, since the box has a size */
    double limit;            /* nothing farther can be among the nearest */
    size_t most, count;
    double distances[4 * PATCH_SIZE];
    uint32_t sites[4 * PATCH_SIZE];
};

/* Quickselect, again without branches: leaves the `most` nearest, with the farthest of them last.
 */
static void keep_nearest(struct selection *s) {
    double *distances = s->distances;
    for (size_t low = 0, high = s->count; high - low > 1;) {
        double pivot = distances[(low + high) / 2];
        size_t ends[2] = {low};
        for (size_t pass = 0; pass < 2; pass++) { /* those below the pivot, then those equal */
            size_t end = ends[0];
            for (size_t i = end; i < high && ends[0] < s->most; i++) {
                double distance = distances[i];
                uint32_t site = s->sites[i];
                distances[i] = distances[end];
                s->sites[i] = s->sites[end];
                distances[end] = distance;
                s->sites[end] = site;
                end += pass ? distance <= pivot : distance < pivot;
            }
            ends[pass] = end;
        }
        if (ends[0] < s->most && ends[1] >= s->most)
            break;
        *(ends[0] < s->most ? &low : &high) = ends[1];
    }
    s->count = s->most;
    s->limit = distances[s->most - 1];
}

static inline double above_zero(double x) {
    return (x + fabs(x)) / 2;
}

static bool is_left_out(const struct neighbourhood *around, size_t d, const double *x) {
    double across = 0;
    for (size_t a = 0; a < d; a++)
        across += (x[a] - around->box.low[a]) * around->normal[a];
    return fabs(across) < 1;
}

static void consider(struct selection *s, size_t first, size_t count) {
    const struct site_tree *tree = s->tree;
    const struct box *box = &s->around.box;
    size_t d = tree->sites.d;
    for (size_t i = first; i < first + count; i++) {
        const double *x = tree->sites.x + i * d;
        double square = 0;
        for (size_t a = 0; a < d; a++) {
            double step = above_zero(box->low[a] - x[a]) + above_zero(x[a] - box->high[a]);
            square += step * step;
        }
        if (s->around.leaves_out && is_left_out(&s->around, d, x))
            continue;
        bool inside = holds(&s->support, d, x);
        bool isolated = tree->isolation[i] >= s->around.thinning * (sqrt(square) + s->margin);
        s->distances[s->count] = (double[]){square, -1}[inside];
        s->sites[s->count] = (uint32_t)i;
        s->count += (inside | (isolated & (square < s->limit)));
        if (s->count == COUNT_OF(s->sites))
            keep_nearest(s);
    }
    if (s->count >= (isinf(s->limit) ? s->most + s->most / 4 : 2 * s->most))
        keep_nearest(s);
}

static void search(struct selection *s, size_t index) {
    const struct node *node = &s->tree->partition.nodes[index];
    const struct span *span = &s->tree->spans[index];
    const struct box *box = &s->around.box;
    double square = 0;
    bool meets_support = true;
    for (size_t a = 0; a < s->tree->sites.d; a++) {
        double step =
            above_zero(box->low[a] - s->box.high[a]) + above_zero(s->box.low[a] - box->high[a]);
        square += step * step;
        meets_support &=
            (s->box.low[a] <= s->support.high[a]) & (s->box.high[a] >= s->support.low[a]);
    }
    if (span->count == 0 || (!meets_support && square >= s->limit))
        return;
    if (!meets_support && span->isolation < s->around.thinning * (sqrt(square) + s->margin)) {
        consider(s, span->leader, 1);
    } else if (node->axis == LEAF) {
        consider(s, span->first, span->count);
    } else {
        size_t nearer = box->low[node->axis] + box->high[node->axis] >= 2 * node->cut;
        for (size_t turn = 0; turn < 2; turn++) {
            size_t side = nearer ^ turn;
            double *face = side ? &s->box.low[node->axis] : &s->box.high[node->axis];
            double before = *face;
            *face = node->cut;
            search(s, node->next + side);
            *face = before;
        }
    }
}

size_t site_tree_select(const struct site_tree *tree, struct neighbourhood around, size_t most,
                        uint32_t *members) {
    struct selection s;
    s.tree = tree;
    s.around = around;
    s.support = support_of(&tree->partition, around.box);
    s.box = tree->partition.root;
    s.margin = sqrt(square_between(tree->sites.d, s.support.low, around.box.low));
    s.most = most;
    for (bool is_last = false; !is_last;) {
        s.limit = INFINITY;
        s.count = 0;
        search(&s, 0);
        is_last = s.count >= most || s.around.thinning == 0;
        s.around.thinning = s.around.thinning > 1e-3 ? s.around.thinning / 3 : 0;
    }
    s.most = min_size(most, s.count);
    if (s.most > 0)
        keep_nearest(&s);
    memcpy(members, s.sites, s.count * sizeof *members);
    return s.count;
}
