#include "io/export/surface.h"

#include "io/export/source.h"

static const char CODE[] =
    "\n"
    "struct blend {\n"
    "    double u[FEATURES], low[FEATURES], high[FEATURES];\n"
    "    double weight, sums[MODEL_OUTPUTS];\n"
    "};\n"
    "\n"
    "static void add_patch(struct blend *b, long patch, double weight) {\n"
    "    const double *first = sites + (long)members[patch * PATCH_SIZE] * FEATURES;\n"
    "    const double *row = patch_weights + patch * MODEL_OUTPUTS * PATCH_LENGTH;\n"
    "    for (long j = 0; j < PATCH_LENGTH; j++) {\n"
    "        double term = j > PATCH_SIZE ? b->u[j - PATCH_SIZE - 1] - first[j - PATCH_SIZE - 1] : "
    "1;\n"
    "        if (j < PATCH_SIZE) {\n"
    "            const double *site = sites + (long)members[patch * PATCH_SIZE + j] * FEATURES;\n"
    "            double q = 0;\n"
    "            for (long a = 0; a < FEATURES; a++)\n"
    "                q += (b->u[a] - site[a]) * (b->u[a] - site[a]);\n"
    "            term = patch_basis((int)patch_kernels[patch], q * patch_rates[patch]);\n"
    "        }\n"
    "        for (long o = 0; o < MODEL_OUTPUTS; o++)\n"
    "            b->sums[o] += weight * row[o * PATCH_LENGTH + j] * term;\n"
    "    }\n"
    "    b->weight += weight;\n"
    "}\n"
    "\n"
    "/* A box's weight along one input: 1 within, and falling smoothly to 0 across each face. */\n"
    "static double box_weight(const struct blend *b, long a) {\n"
    "    double below = b->low[a] > root_low[a] ? b->u[a] - b->low[a] : INFINITY;\n"
    "    double above = b->high[a] < root_high[a] ? b->high[a] - b->u[a] : INFINITY;\n"
    "    double t = 0.5 + fmin(below, above) / (2 * overlap[0] * (b->high[a] - b->low[a]));\n"
    "    return t <= 0 ? 0 : t >= 1 ? 1 : t * t * t * (10 + t * (6 * t - 15));\n"
    "}\n"
    "\n"
    "static void descend(struct blend *b, long node) {\n"
    "    long axis = (long)tree[3 * node], next = (long)tree[3 * node + 2];\n"
    "    double weight = 1;\n"
    "    for (long a = 0; a < FEATURES; a++)\n"
    "        weight *= box_weight(b, a);\n"
    "    if (weight > 0 && axis >= FEATURES)\n"
    "        add_patch(b, next, weight);\n"
    "    for (long side = 0; side < 2 && weight > 0 && axis < FEATURES; side++) {\n"
    "        double *face = side ? &b->low[axis] : &b->high[axis], before = *face;\n"
    "        *face = tree[3 * node + 1];\n"
    "        descend(b, next + side);\n"
    "        *face = before;\n"
    "    }\n"
    "}\n"
    "\n"
    "#define SURFACE\n"
    "static void add_surface(const double *z, double *y) {\n"
    "    struct blend b = {{0}, {0}, {0}, 0, {0}};\n"
    "    for (long a = 0; a < FEATURES; a++) {\n"
    "        b.u[a] = (z[a] - origin[a]) * surface_scales[a];\n"
    "        b.low[a] = root_low[a];\n"
    "        b.high[a] = root_high[a];\n"
    "    }\n"
    "    descend(&b, 0);\n"
    "    for (long o = 0; o < MODEL_OUTPUTS; o++)\n"
    "        y[o] += b.sums[o] / b.weight;\n"
    "}\n";

static void print_patches(struct printer *printer, const struct surface *s) {
    const struct node *nodes = s->partition.nodes;
    size_t patches = s->partition.cell_count;
    double *numbers = SCRATCH(printer->ctx, double, patches * s->size);
    if (!numbers)
        return;
    for (size_t i = 0; i < s->partition.node_count; i++) {
        numbers[3 * i] = nodes[i].axis;
        numbers[3 * i + 1] = nodes[i].cut;
        numbers[3 * i + 2] = nodes[i].next;
    }
    source_numbers(printer, "tree", numbers, 3 * s->partition.node_count);
    for (size_t p = 0; p < patches; p++) {
        numbers[p] = s->patches[p].basis;
        numbers[patches + p] = 1 / (s->patches[p].width * s->patches[p].width);
    }
    source_numbers(printer, "patch_kernels", numbers, patches);
    source_numbers(printer, "patch_rates", numbers + patches, patches);
    for (size_t i = 0; i < patches * s->size; i++)
        numbers[i] = s->members[i];
    source_numbers(printer, "members", numbers, patches * s->size);
    source_numbers(printer, "patch_weights", s->weights,
                   patches * s->outputs * patch_length(s->size, s->d));
}

void source_surface(struct printer *printer, const struct surface *s,
                    const char *const formulas[BASIS_COUNT]) {
    if (!s)
        return;
    source_constant(printer, "PATCH_SIZE", s->size);
    source_constant(printer, "PATCH_LENGTH", patch_length(s->size, s->d));
    source_numbers(printer, "overlap", &s->partition.overlap, 1);
    source_numbers(printer, "surface_scales", s->scales, s->d);
    source_numbers(printer, "root_low", s->partition.root.low, s->d);
    source_numbers(printer, "root_high", s->partition.root.high, s->d);
    source_numbers(printer, "sites", s->sites, s->site_count * s->d);
    print_patches(printer, s);
    print(printer, "\nstatic double patch_basis(int kernel, double q) {\n    switch (kernel) {\n");
    for (size_t basis = 0; basis < BASIS_COUNT; basis++)
        print_format(printer, "    case %zu: return %s;\n", basis, formulas[basis]);
    print(printer, "    default: return NAN;\n    }\n}\n");
    print(printer, CODE);
}
