/* A network as a C file. */
#include "io/export/fields.h"
#include "io/export/surface.h"
#include "radial/models.h"
#include "rbf/model.h"

#include <string.h>

static const char USAGE[] =
    " * int model_predict(const double *x, double *y);\n"
    " *     Fills y with MODEL_OUTPUTS values, named by model_outputs: the targets, or the\n"
    " *     probabilities of the classes. Returns the place of the likeliest class, from 0; 0 for\n"
    " *     regression.\n" LEVEL_USAGE;

/* In terms of q = r^2, as in kernels/basis.h. */
static const char *const BASES[BASIS_COUNT] = {
    [BASIS_GAUSSIAN] = "exp(-q / 2)",
    [BASIS_MULTIQUADRIC] = "sqrt(1 + q)",
    [BASIS_INVERSE_MULTIQUADRIC] = "1 / sqrt(1 + q)",
    [BASIS_THIN_PLATE] = "q > 0 ? q * log(q) / 2 : 0",
    [BASIS_CUBIC] = "q * sqrt(q)",
    [BASIS_MATERN] = "q < 1e6 ? (1 + sqrt(5 * q) + 5 * q / 3) * exp(-sqrt(5 * q)) : 0",
};

static const char CODE[] =
    "\n"
    "int MODEL(predict)(const double *x, double *y);\n"
    "\n"
    "static int softmax(double *y) {\n"
    "    int best = 0;\n"
    "    for (int o = 0; o < MODEL_OUTPUTS; o++)\n"
    "        best = y[o] > y[best] ? o : best;\n"
    "    double top = y[best], sum = 0;\n"
    "    for (int o = 0; o < MODEL_OUTPUTS; o++)\n"
    "        sum += y[o] = exp(y[o] - top);\n"
    "    for (int o = 0; o < MODEL_OUTPUTS; o++)\n"
    "        y[o] /= sum;\n"
    "    return best;\n"
    "}\n"
    "\n"
    "static void add_units(long first, long end, const double *z, double *y) {\n"
    "    for (long j = first; j < end; j++) {\n"
    "        double q = 0;\n"
    "        for (long a = 0; a < FEATURES; a++) {\n"
    "            double r = (z[a] - centers[j * FEATURES + a]) * scales[j * FEATURES + a];\n"
    "            q += r * r;\n"
    "        }\n"
    "        double activation = basis(q);\n"
    "        for (long o = 0; o < MODEL_OUTPUTS; o++)\n"
    "            y[o] += weights[j * MODEL_OUTPUTS + o] * activation;\n"
    "    }\n"
    "}\n"
    "\n"
    "/* A warp shifts each input by a function that is linear between the knots. */\n"
    "static void add_warp(long warp, const double *z, double *y) {\n"
    "    const double *own = shifts + warp * (long)starts[FEATURES];\n"
    "    double moved[FEATURES];\n"
    "    for (long a = 0; a < FEATURES; a++) {\n"
    "        double shift = 0;\n"
    "        for (long k = (long)starts[a]; k + 1 < (long)starts[a + 1] && z[a] >= knots[k]; k++)\n"
    "            if (z[a] < knots[k + 1])\n"
    "                shift = own[k] + (z[a] - knots[k]) / (knots[k + 1] - knots[k]) *\n"
    "                                     (own[k + 1] - own[k]);\n"
    "        moved[a] = z[a] + shift;\n"
    "        for (long o = 0; o < MODEL_OUTPUTS; o++)\n"
    "            y[o] += warp_slopes[(warp * FEATURES + a) * MODEL_OUTPUTS + o] * shift;\n"
    "    }\n"
    "    add_units((long)ends[warp], (long)ends[warp + 1], moved, y);\n"
    "}\n"
    "\n"
    "int MODEL(predict)(const double *x, double *y) {\n"
    "    double z[FEATURES] = {0};\n"
    "    encode(x, z);\n"
    "    for (long a = 0; a < FEATURES; a++)\n"
    "        z[a] = isnan(z[a]) ? origin[a] : z[a];\n"
    "    for (long o = 0; o < MODEL_OUTPUTS; o++) {\n"
    "        y[o] = bias[o];\n"
    "        for (long a = 0; a < FEATURES; a++)\n"
    "            y[o] += slopes[o * FEATURES + a] * (z[a] - origin[a]);\n"
    "    }\n"
    "    add_units(0, WARPS > 0 ? (long)ends[0] : UNITS, z, y);\n"
    "    for (long warp = 0; warp < WARPS; warp++)\n"
    "        add_warp(warp, z, y);\n"
    "#ifdef SURFACE\n"
    "    add_surface(z, y);\n"
    "#endif\n"
    "    for (long o = 0; o < RANGES; o++)\n"
    "        y[o] = isnan(y[o]) ? y[o] : fmax(ranges[2 * o], fmin(y[o], ranges[2 * o + 1]));\n"
    "    return CLASSIFIES > 0 ? softmax(y) : 0;\n"
    "}\n";

/* The names of features end in their levels, whether those are texts or numbers. */
static void take_levels(const radial_field *field, const char *const *names, const char **levels) {
    for (size_t i = 0; i < field->level_count; i++)
        levels[i] = names[i] + strlen(field->name) + 1;
}

static radial_status print_names(struct printer *printer, const radial_rbf *net) {
    radial_context *ctx = printer->ctx;
    size_t outputs = net->network.outputs;
    const char **labels = pool_copy(ctx, &ctx->scratch, net->target_names, outputs, sizeof *labels);
    TRY(ctx->status);
    take_levels(net->targets.fields, net->target_names, labels);
    source_constant(printer, "MODEL_OUTPUTS", outputs);
    source_texts(printer, "const char *const MODEL(outputs)", labels, outputs);
    return source_fields(printer, net->inputs);
}

static void print_wholes(struct printer *printer, const char *name, const size_t *values,
                         size_t count) {
    double *numbers = SCRATCH(printer->ctx, double, count);
    for (size_t i = 0; numbers && values && i < count; i++)
        numbers[i] = (double)values[i];
    source_numbers(printer, name, numbers, numbers ? count : 0);
}

static void print_warps(struct printer *printer, const struct network *n) {
    const struct warps *w = &n->warps;
    size_t knots = w->count ? w->starts[n->d] : 0;
    source_constant(printer, "WARPS", w->count);
    print_wholes(printer, "starts", w->starts, n->d + 1);
    print_wholes(printer, "ends", w->ends, w->count ? w->count + 1 : 2);
    source_numbers(printer, "knots", w->knots, knots);
    source_numbers(printer, "shifts", w->shifts, w->count * knots);
    source_numbers(printer, "warp_slopes", w->slopes, w->count * n->d * n->outputs);
}

static radial_status export(radial_context *ctx, const radial_rbf *net, const char *path) {
    const struct network *n = &net->network;
    struct printer printer;
    TRY(source_begin(ctx, path, USAGE, net->inputs, &printer));
    TRY(print_names(&printer, net));
    source_constant(&printer, "RANGES", net->ranges ? n->outputs : 0);
    source_numbers(&printer, "ranges", net->ranges, net->ranges ? 2 * n->outputs : 0);
    source_constant(&printer, "UNITS", n->units);
    source_constant(&printer, "CLASSIFIES", rbf_classifies(net));
    source_numbers(&printer, "origin", net->centre, n->d);
    source_numbers(&printer, "bias", net->layer.bias, n->outputs);
    source_numbers(&printer, "slopes", net->layer.slopes, n->outputs * n->d);
    source_numbers(&printer, "centers", n->centers, n->units * n->d);
    source_numbers(&printer, "scales", net->layer.scales, n->units * n->d);
    source_numbers(&printer, "weights", n->weights, n->units * n->outputs);
    print_warps(&printer, n);
    print_format(&printer, "\nstatic double basis(double q) {\n    return %s;\n}\n",
                 BASES[n->basis]);
    source_surface(&printer, net->layer.surface, BASES);
    print(&printer, CODE);
    return printer_close(&printer);
}

radial_status radial_rbf_export(radial_context *ctx, const radial_rbf *net, const char *path) {
    return CALL(ctx, export(ctx, net, path));
}
