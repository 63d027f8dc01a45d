/* The tree is stored depth first, lower child first, so that no file can describe a cycle. */
#include "io/model/surface.h"

#include "core/options.h"
#include "rbf/interpolate/surface.h"
#include "rbf/model.h"

#include <string.h>

enum { NUMBERS_PER_LINE = 16 };

/* Whole numbers pass through this many doubles. */
static double *room_for(struct writer *w, size_t count) {
    return pool_raw(w->printer.ctx, &w->printer.ctx->scratch, count, sizeof(double));
}

static double *flatten(const struct node *nodes, size_t index, double *to) {
    const struct node *node = &nodes[index];
    *to++ = node->axis == LEAF ? 0 : node->axis + 1;
    *to++ = node->axis == LEAF ? 0 : node->cut;
    for (size_t side = 0; side < 2 && node->axis != LEAF; side++)
        to = flatten(nodes, node->next + side, to);
    return to;
}

static void write_patches(struct writer *w, const struct surface *s) {
    size_t patches = s->partition.cell_count;
    double *numbers = room_for(w, patches * s->size);
    if (!numbers)
        return;
    flatten(s->partition.nodes, 0, numbers);
    write_matrix(w, "tree", numbers, s->partition.node_count, 2);
    write_begin(w, "kernels", "[");
    for (size_t basis = 0; basis < BASIS_COUNT; basis++)
        write_text(w, NULL, basis_rows[basis].name);
    write_end(w, "]");
    for (size_t p = 0; p < patches; p++) {
        numbers[3 * p] = s->patches[p].basis;
        numbers[3 * p + 1] = s->patches[p].width;
        numbers[3 * p + 2] = s->patches[p].ridge;
    }
    write_matrix(w, "settings", numbers, patches, 3);
    for (size_t i = 0; i < patches * s->size; i++)
        numbers[i] = s->members[i];
    write_matrix(w, "members", numbers, patches, s->size);
    write_matrix(w, "weights", s->weights, patches * s->outputs, patch_length(s->size, s->d));
    write_matrix(w, "deviations", s->deviations, patches, s->outputs);
}

void write_surface(struct writer *w, const radial_rbf *net) {
    const struct surface *s = net->layer.surface;
    if (!s)
        return;
    bool is_weighted = false;
    for (size_t j = 0; j < s->site_count; j++)
        is_weighted |= s->site_weights[j] != 1;
    write_begin(w, "surface", "{");
    write_whole(w, "site_count", (long long)s->site_count);
    write_whole(w, "patches", (long long)s->partition.cell_count);
    write_whole(w, "patch_size", (long long)s->size);
    write_number(w, "overlap", s->partition.overlap);
    write_number(w, "inflation", s->inflation);
    write_matrix(w, "scales", s->scales, 1, s->d);
    write_matrix(w, "low", s->partition.root.low, 1, s->d);
    write_matrix(w, "high", s->partition.root.high, 1, s->d);
    write_matrix(w, "quantiles", s->quantiles, s->outputs, QUANTILES);
    write_matrix(w, "sites", s->sites, s->site_count, s->d);
    write_array(w, "site_weights", is_weighted ? s->site_weights : NULL, s->site_count,
                NUMBERS_PER_LINE, NUMBERS_PER_LINE);
    write_patches(w, s);
    write_end(w, "}");
}

static bool is_index(double value, size_t count) {
    return value >= 0 && value < (double)count && value == floor(value);
}

struct unflattening {
    struct partition *partition;
    const double *from, *end;
    size_t nodes, cells; /* that have been given out */
};

static bool unflatten(struct unflattening *u, size_t index, struct box box, size_t depth) {
    struct partition *p = u->partition;
    if (u->from == u->end || !is_index(u->from[0], p->d + 1))
        return false;
    struct node *node = &p->nodes[index];
    *node = (struct node){u->from[1], u->from[0] > 0 ? (uint32_t)u->from[0] - 1 : LEAF};
    u->from += 2;
    if (node->axis == LEAF) {
        node->next = (uint32_t)u->cells++;
        return true;
    }
    node->next = (uint32_t)u->nodes;
    u->nodes += 2;
    return u->nodes <= p->node_count && depth < CUTS_PER_INPUT * p->d &&
           node->cut > box.low[node->axis] && node->cut < box.high[node->axis] &&
           unflatten(u, node->next, child_box(box, node, 0), depth + 1) &&
           unflatten(u, node->next + 1, child_box(box, node, 1), depth + 1);
}

/* A member's numbers, which must be at least `least`. */
struct array {
    const char *name;
    size_t count;
    double least;
    const double *numbers;
};

enum { SCALES, LOW, HIGH, QUANTILE, SITES, TREE, SETTINGS, MEMBERS, WEIGHTS, DEVIATIONS, ARRAYS };

static radial_status read_array(radial_context *ctx, const radial_value *node,
                                struct array *array) {
    array->numbers = member_numbers(ctx, node, array->name, array->count);
    TRY(ctx->status);
    for (size_t i = 0; i < array->count; i++)
        if (array->numbers[i] < array->least)
            return fail(ctx, RADIAL_INVALID, "number %zu of '%s' is too small", i + 1, array->name);
    return RADIAL_OK;
}

static radial_status read_patches(radial_context *ctx, const radial_value *node,
                                  const struct array *arrays, struct surface *s) {
    const radial_value *names = member_list(ctx, node, "kernels", 1, BASIS_COUNT);
    size_t bases[BASIS_COUNT];
    size_t count = 0;
    TRY(ctx->status);
    for (const radial_value *name = names->first; name; name = name->next)
        TRY(CHOOSE(ctx, "kernel", name->kind == RADIAL_VALUE_TEXT ? name->text : "", basis_rows,
                   &bases[count++]));
    for (size_t p = 0; p < s->partition.cell_count; p++) {
        const double *setting = arrays[SETTINGS].numbers + 3 * p;
        if (!is_index(setting[0], count) || setting[1] == 0)
            return fail(ctx, RADIAL_INVALID, "patch %zu has no such kernel, or no width", p + 1);
        s->patches[p] =
            (struct patch){(enum basis)bases[(size_t)setting[0]], setting[1], setting[2]};
    }
    for (size_t i = 0; i < arrays[MEMBERS].count; i++) {
        if (!is_index(arrays[MEMBERS].numbers[i], s->site_count))
            return fail(ctx, RADIAL_INVALID, "number %zu of 'members' is not a site", i + 1);
        s->members[i] = (uint32_t)arrays[MEMBERS].numbers[i];
    }
    struct unflattening u = {&s->partition, arrays[TREE].numbers,
                             arrays[TREE].numbers + arrays[TREE].count, 1};
    if (!unflatten(&u, 0, s->partition.root, 0) || u.from != u.end)
        return fail(ctx, RADIAL_INVALID, "'tree' does not cut the box into %zu cells",
                    s->partition.cell_count);
    partition_measure(&s->partition);
    return RADIAL_OK;
}

static radial_status read_sizes(radial_context *ctx, const radial_value *node,
                                const radial_rbf *net, struct surface *s) {
    const struct network *n = &net->network;
    size_t patches = (size_t)member_whole(ctx, node, "patches", 1, INT32_MAX);
    *s = (struct surface){
        n->d,
        n->outputs,
        (size_t)member_whole(ctx, node, "site_count", 1, INT32_MAX),
        (size_t)member_whole(ctx, node, "patch_size", TILE_PADDING, PATCH_SIZE),
        network_terms(n),
        .partition = {n->d, 2 * patches - 1, patches, member_number(ctx, node, "overlap")},
        .inflation = member_number(ctx, node, "inflation")};
    if (!(s->inflation >= 1 && isfinite(s->inflation)))
        return fail(ctx, RADIAL_INVALID, "'inflation' must be a finite number, at least 1");
    if (n->d > PATCH_INPUTS || n->units > 0 || !net->origin || rbf_classifies(net))
        return fail(ctx, RADIAL_INVALID,
                    "it needs a regression network with an origin, no units and at most %d inputs",
                    PATCH_INPUTS);
    if (s->size % TILE_PADDING != 0 || !(s->partition.overlap > 0 && s->partition.overlap < 0.5))
        return fail(ctx, RADIAL_INVALID,
                    "'patch_size' must be a multiple of %d, and 'overlap' between 0 and 0.5",
                    TILE_PADDING);
    return ctx->status;
}

static radial_status read_members(radial_context *ctx, const radial_value *node, radial_rbf *net) {
    struct surface *s = NEW(ctx, &net->object.pool, struct surface, 1);
    TRY(ctx->status);
    TRY(read_sizes(ctx, node, net, s));
    size_t patches = s->partition.cell_count;
    struct array weights = {"site_weights", s->site_count, 1e-200};
    struct array arrays[ARRAYS] = {
        [SCALES] = {"scales", s->d, 1e-300},
        [LOW] = {"low", s->d, -INFINITY},
        [HIGH] = {"high", s->d, -INFINITY},
        [QUANTILE] = {"quantiles", s->outputs * QUANTILES},
        [SITES] = {"sites", s->site_count * s->d, -INFINITY},
        [TREE] = {"tree", 2 * s->partition.node_count, -INFINITY},
        [SETTINGS] = {"settings", 3 * patches},
        [MEMBERS] = {"members", patches * s->size},
        [WEIGHTS] = {"weights", patches * s->outputs * patch_length(s->size, s->d), -INFINITY},
        [DEVIATIONS] = {"deviations", patches * s->outputs}};
    for (size_t i = 0; i < ARRAYS; i++)
        TRY(read_array(ctx, node, &arrays[i]));
    if (member(node, weights.name))
        TRY(read_array(ctx, node, &weights));
    TRY(surface_allocate(ctx, &net->object.pool, s));
    double *places[ARRAYS] = {[SCALES] = s->scales,
                              [LOW] = s->partition.root.low,
                              [HIGH] = s->partition.root.high,
                              [QUANTILE] = s->quantiles,
                              [SITES] = s->sites,
                              [WEIGHTS] = s->weights,
                              [DEVIATIONS] = s->deviations};
    for (size_t i = 0; i < ARRAYS; i++)
        if (places[i])
            memcpy(places[i], arrays[i].numbers, arrays[i].count * sizeof(double));
    for (size_t j = 0; j < s->site_count; j++)
        s->site_weights[j] = weights.numbers ? weights.numbers[j] : 1;
    TRY(read_patches(ctx, node, arrays, s));
    return rbf_set_surface(ctx, net, s);
}

radial_status read_surface(radial_context *ctx, const radial_value *root, radial_rbf *net) {
    if (member(root, "surface") &&
        read_members(ctx, member_record(ctx, root, "surface"), net) != RADIAL_OK)
        return fail_within(ctx, "'surface'");
    return ctx->status;
}
