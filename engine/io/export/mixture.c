/* A mixture as a C file. */
#include "io/export/source.h"
#include "mixture/model.h"
#include "radial/models.h"

#include <string.h>

static const char USAGE[] =
    " * int model_assign(const double *x);\n"
    " *     The likeliest component, from 1.\n"
    " * double model_log_density(const double *x);\n"
    " * double model_posterior(const double *x, double *p);\n"
    " *     Fills p with MODEL_COMPONENTS probabilities, and returns the log density.\n";

/* Each gives distance(j, x): q, where ln(weight density) = peak - q / 2, over the inputs that
 * differ between components. */
static const char DIAGONAL_CODE[] =
    "\n"
    "static double distance(long j, const double *x) {\n"
    "    const double *factor = factors + (SHARED > 0 ? 0 : j) * MODEL_INPUTS;\n"
    "    double q = 0;\n"
    "    for (long a = 0; a < MODEL_INPUTS; a++) {\n"
    "        double u = factor[a] * (x[a] - means[j * MODEL_INPUTS + a]);\n"
    "        q += common[a] > 0 ? 0 : isnan(x[a]) ? unseen(factor[a]) : u * u;\n"
    "    }\n"
    "    return q;\n"
    "}\n";

static const char FULL_CODE[] =
    "\n"
    "/* Row a of a packed lower triangle starts here. */\n"
    "#define ROW(a) ((a) * ((a) + 1) / 2)\n"
    "\n"
    "/* Integrates missing inputs out of u = F (x - mean). Rotations turn the rows of F, in the\n"
    " * missing columns, into a triangle; what they leave of u lies outside those columns. */\n"
    "static double marginal_distance(const double *factor, const double *x, const double *u) {\n"
    "    double triangle[ROW((long)MODEL_INPUTS + 1)] = {0}, row[MODEL_INPUTS + 1], q = 0;\n"
    "    long m = 0;\n"
    "    for (long a = 0; a < MODEL_INPUTS; a++) {\n"
    "        row[m = 0] = u[a];\n"
    "        for (long b = 0; b <= a; b++)\n"
    "            if (isnan(x[b]) && common[b] < 1)\n"
    "                row[++m] = factor[ROW(a) + b];\n"
    "        for (long i = m; i > 0; i--) {\n"
    "            double *pivot = triangle + ROW(i), length = hypot(pivot[i], row[i]);\n"
    "            double c = length > 0 ? pivot[i] / length : 1, s = length > 0 ? row[i] / length : "
    "0;\n"
    "            for (long b = 0; b <= i; b++) {\n"
    "                double kept = pivot[b];\n"
    "                pivot[b] = c * kept + s * row[b];\n"
    "                row[b] = c * row[b] - s * kept;\n"
    "            }\n"
    "        }\n"
    "        q += row[0] * row[0];\n"
    "    }\n"
    "    for (long i = 1; i <= m; i++)\n"
    "        q += unseen(triangle[ROW(i) + i]);\n"
    "    return q;\n"
    "}\n"
    "\n"
    "static double distance(long j, const double *x) {\n"
    "    const double *factor = factors + (SHARED > 0 ? 0 : j) * ROW((long)MODEL_INPUTS);\n"
    "    double z[MODEL_INPUTS], u[MODEL_INPUTS], q = 0;\n"
    "    int complete = 1;\n"
    "    for (long a = 0; a < MODEL_INPUTS; a++) {\n"
    "        complete = complete && !isnan(x[a]);\n"
    "        z[a] = common[a] > 0 || isnan(x[a]) ? 0 : x[a] - means[j * MODEL_INPUTS + a];\n"
    "        u[a] = 0;\n"
    "        for (long b = 0; b <= a; b++)\n"
    "            u[a] += factor[ROW(a) + b] * z[b];\n"
    "        q += u[a] * u[a];\n"
    "    }\n"
    "    return complete ? q : marginal_distance(factor, x, u);\n"
    "}\n";

static const char FIRST_CODE[] =
    "\n"
    "int MODEL(assign)(const double *x);\n"
    "double MODEL(log_density)(const double *x);\n"
    "double MODEL(posterior)(const double *x, double *p);\n"
    "\n"
    "/* Takes an input of standard deviation 1 / scale out of a peak, in the units of q. */\n"
    "static double unseen(double scale) {\n"
    "    return 2 * log(scale) - 1.8378770664093453;\n"
    "}\n";

static const char LAST_CODE[] =
    "\n"
    "static double score(long j, const double *x) {\n"
    "    return peaks[j] - distance(j, x) / 2;\n"
    "}\n"
    "\n"
    "int MODEL(assign)(const double *x) {\n"
    "    long best = 0;\n"
    "    double top = -HUGE_VAL;\n"
    "    for (long j = 0; j < MODEL_COMPONENTS; j++) {\n"
    "        double value = score(j, x);\n"
    "        best = value > top ? j : best;\n"
    "        top = fmax(top, value);\n"
    "    }\n"
    "    return (int)best + 1;\n"
    "}\n"
    "\n"
    "double MODEL(posterior)(const double *x, double *p) {\n"
    "    double top = -HUGE_VAL, sum = 0, q = 0;\n"
    "    for (long j = 0; j < MODEL_COMPONENTS; j++)\n"
    "        top = fmax(top, p[j] = score(j, x));\n"
    "    for (long j = 0; j < MODEL_COMPONENTS; j++)\n"
    "        sum += p[j] = exp(p[j] - top);\n"
    "    for (long j = 0; j < MODEL_COMPONENTS; j++)\n"
    "        p[j] /= sum;\n"
    "    for (long a = 0; a < MODEL_INPUTS; a++) {\n"
    "        double u = common_scales[a] * (x[a] - means[a]);\n"
    "        q += common[a] < 1 ? 0 : isnan(x[a]) ? unseen(common_scales[a]) : u * u;\n"
    "    }\n"
    "    return top + log(sum) - q / 2;\n"
    "}\n"
    "\n"
    "double MODEL(log_density)(const double *x) {\n"
    "    double p[MODEL_COMPONENTS];\n"
    "    return MODEL(posterior)(x, p);\n"
    "}\n";

static radial_status print_parameters(struct printer *printer, const radial_mixture *mix) {
    radial_context *ctx = printer->ctx;
    const struct components *c = &mix->components;
    size_t d = c->d;
    size_t rows = covariance_count(c) * d;
    double *peaks = SCRATCH(ctx, double, c->k);
    double *common = SCRATCH(ctx, double, 2 * d);
    double *factors = SCRATCH(ctx, double, c->diagonal ? rows : rows *(d + 1) / 2);
    TRY(ctx->status);
    for (size_t j = 0; j < c->k; j++)
        peaks[j] = fmax(mix->density.peaks[j], -1e308); /* of a component of weight 0 */
    for (size_t a = 0; a < d; a++) {
        common[a] = mix->common[a];
        common[d + a] = mix->common[a] ? 1 / sqrt(covariance_entry(c, 0, a, a)) : 0;
    }
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        size_t length = c->diagonal ? 1 : row % d + 1;
        memcpy(factors + count, mix->density.factors + row * (c->diagonal ? 1 : d),
               length * sizeof *factors);
        count += length;
    }
    source_constant(printer, "MODEL_COMPONENTS", c->k);
    print(printer, "\n");
    source_constant(printer, "SHARED", c->shared);
    source_numbers(printer, "peaks", peaks, c->k);
    source_numbers(printer, "means", c->means, c->k * d);
    print(printer, "/* For each covariance F, where F'F is its inverse. */\n");
    source_numbers(printer, "factors", factors, count);
    print(printer, "/* Inputs that are alike in every component change only the density. */\n");
    source_numbers(printer, "common", common, d);
    source_numbers(printer, "common_scales", common + d, d);
    return ctx->status;
}

static radial_status export(radial_context *ctx, const radial_mixture *mix, const char *path) {
    struct printer printer;
    TRY(source_begin(ctx, path, USAGE, mix->inputs, &printer));
    TRY(print_parameters(&printer, mix));
    print(&printer, FIRST_CODE);
    print(&printer, mix->components.diagonal ? DIAGONAL_CODE : FULL_CODE);
    print(&printer, LAST_CODE);
    return printer_close(&printer);
}

radial_status radial_mixture_export(radial_context *ctx, const radial_mixture *mix,
                                    const char *path) {
    return CALL(ctx, export(ctx, mix, path));
}
