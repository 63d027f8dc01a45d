/* A mixture as a C file. */
#include "io/export/fields.h"
#include "mixture/model.h"
#include "radial/models.h"

#include <string.h>

static const char USAGE[] =
    " * int model_assign(const double *x);\n"
    " *     The likeliest cluster, from 1.\n"
    " * double model_log_density(const double *x);\n"
    " * double model_posterior(const double *x, double *p);\n"
    " *     Fills p with MODEL_CLUSTERS probabilities, and returns the log density.\n"
    " * int model_assign_text(const double *x, const char *const *texts);\n"
    " * double model_posterior_text(const double *x, const char *const *texts, double *p);\n"
    " *     The same with MODEL_TEXTS levels, in the order of model_texts; NULL is a missing "
    "one.\n"
    " * double model_level(int input, const char *text);\n"
    " *     What to put in x[input] for a date: its days from 1970.\n";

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
    "int MODEL(assign_text)(const double *x, const char *const *texts);\n"
    "double MODEL(posterior_text)(const double *x, const char *const *texts, double *p);\n"
    "double MODEL(log_density)(const double *x);\n"
    "double MODEL(posterior)(const double *x, double *p);\n"
    "\n"
    "/* Takes an input of standard deviation 1 / scale out of a peak, in the units of q. */\n"
    "static double unseen(double scale) {\n"
    "    return 2 * log(scale) - 1.8378770664093453;\n"
    "}\n";

static const char SCORE_CODE[] =
    "\n"
    "/* Sets each component's ln(weight density), and returns the largest but for the background. "
    "*/\n"
    "static double score(const double *x, const char *const *texts, double *scores) {\n"
    "    double top = -HUGE_VAL;\n"
    "    for (long j = 0; j < GAUSSIANS; j++)\n"
    "        scores[j] = peaks[j] - distance(j, x) / 2;\n"
    "    for (long c = 0; texts && c < MODEL_TEXTS; c++) {\n"
    "        long input = MODEL_INPUTS + c, first = (long)first_levels[input] + c;\n"
    "        double level = MODEL(level)((int)input, texts[c]);\n"
    "        level = level < 0 ? first_levels[input + 1] - first_levels[input] : level;\n"
    "        for (long j = 0; texts[c] && j < GAUSSIANS; j++)\n"
    "            scores[j] += log_shares[(first + (long)level) * GAUSSIANS + j];\n"
    "    }\n"
    "    for (long j = 0; j < GAUSSIANS; j++)\n"
    "        top = clusters[j] > 0 ? fmax(top, scores[j]) : top;\n"
    "    return top;\n"
    "}\n"
    "\n"
    "/* The same for a row that is drawn in towards the centre, where rounding hides no odds. */\n"
    "static double score_nearer(const double *x, const char *const *texts, double *scores) {\n"
    "    double nearer[MODEL_INPUTS + 1] = {0}, factor = 1;\n"
    "    for (long a = 0; a < MODEL_INPUTS; a++)\n"
    "        factor = common[a] > 0 ? factor : fmin(factor, farthest[a] / fabs(x[a] - "
    "centre[a]));\n"
    "    for (long a = 0; a < MODEL_INPUTS; a++)\n"
    "        nearer[a] = factor < 1 ? centre[a] + factor * (x[a] - centre[a]) : x[a];\n"
    "    return score(nearer, texts, scores);\n"
    "}\n";

static const char LAST_CODE[] =
    "\n"
    "double MODEL(posterior_text)(const double *given, const char *const *texts, double *p) {\n"
    "    double x[MODEL_INPUTS + 1] = {0};\n"
    "    for (long a = 0; a < MODEL_INPUTS; a++)\n"
    "        x[a] = date_orders[a] >= 0 ? number_days(given[a]) : given[a];\n"
    "    for (long a = 0; a < MODEL_INPUTS; a++)\n"
    "        x[a] = x[a] < known[2 * a] || x[a] > known[2 * a + 1] ? NAN : x[a];\n"
    "    double scores[GAUSSIANS], top = score(x, texts, scores), sum = 0, q = 0;\n"
    "    double peak = fmax(fmax(top, scores[GAUSSIANS - 1]), -1e300), all = 0;\n"
    "    for (long j = 0; j < GAUSSIANS; j++)\n"
    "        all += exp(fmax(scores[j], -1e300) - peak);\n"
    "    if (!(top > -1e11))\n"
    "        top = score_nearer(x, texts, scores);\n"
    "    for (long j = 0; j < MODEL_CLUSTERS; j++)\n"
    "        p[j] = 0;\n"
    "    for (long j = 0; j < GAUSSIANS && clusters[j] > 0; j++) {\n"
    "        double part = exp(scores[j] - top);\n"
    "        p[(long)clusters[j] - 1] += part;\n"
    "        sum += part;\n"
    "    }\n"
    "    for (long j = 0; j < MODEL_CLUSTERS; j++)\n"
    "        p[j] /= sum;\n"
    "    for (long a = 0; a < MODEL_INPUTS; a++) {\n"
    "        double u = common_scales[a] * (x[a] - means[a]);\n"
    "        q += common[a] < 1 ? 0 : isnan(x[a]) ? unseen(common_scales[a]) : u * u;\n"
    "    }\n"
    "    return peak + log(all) - q / 2;\n"
    "}\n"
    "\n"
    "int MODEL(assign_text)(const double *x, const char *const *texts) {\n"
    "    double p[MODEL_CLUSTERS];\n"
    "    long best = 0;\n"
    "    MODEL(posterior_text)(x, texts, p);\n"
    "    for (long j = 1; j < MODEL_CLUSTERS; j++)\n"
    "        best = p[j] > p[best] ? j : best;\n"
    "    return (int)best + 1;\n"
    "}\n"
    "\n"
    "double MODEL(posterior)(const double *x, double *p) {\n"
    "    return MODEL(posterior_text)(x, 0, p);\n"
    "}\n"
    "\n"
    "int MODEL(assign)(const double *x) {\n"
    "    return MODEL(assign_text)(x, 0);\n"
    "}\n"
    "\n"
    "double MODEL(log_density)(const double *x) {\n"
    "    double p[MODEL_CLUSTERS];\n"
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
    print(printer, "\n");
    source_constant(printer, "GAUSSIANS", c->k);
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

static radial_status print_clusters(struct printer *printer, const radial_mixture *mix) {
    const struct components *c = &mix->components;
    double *clusters = SCRATCH(printer->ctx, double, c->k + c->d);
    TRY(printer->ctx->status);
    double *farthest = clusters + c->k;
    for (size_t j = 0; j < c->k; j++)
        clusters[j] = (double)mix->cluster_of[j];
    for (size_t a = 0; a < c->d; a++)
        farthest[a] = fmin(FARTHEST * mix->deviations[a], 1e308);
    source_constant(printer, "MODEL_CLUSTERS", mix->clusters.k);
    source_constant(printer, "MODEL_COMPONENTS", mix->clusters.k);
    print(printer, "\n/* Each Gaussian's cluster; 0 is the background. */\n");
    source_numbers(printer, "clusters", clusters, c->k);
    source_numbers(printer, "centre", mix->centre, c->d);
    source_numbers(printer, "farthest", farthest, c->d);
    return RADIAL_OK;
}

/* For model_level, the text columns follow the inputs. */
static radial_status print_categories(struct printer *printer, const radial_mixture *mix) {
    radial_context *ctx = printer->ctx;
    const struct categories *categories = &mix->categories;
    size_t k = mix->components.k;
    size_t d = mix->components.d;
    size_t slots = categories->count ? categories->first_slots[categories->count] - 1 : 0;
    const char **names = SCRATCH(ctx, const char *, categories->count);
    struct schema all = {SCRATCH(ctx, radial_field, d + categories->count), d + categories->count};
    double *log_shares = SCRATCH(ctx, double, (slots * k));
    TRY(ctx->status);
    for (size_t a = 0; a < all.count; a++)
        all.fields[a] = a < d ? *mix->fields[a] : categories->fields[a - d];
    for (size_t c = 0; c < categories->count; c++)
        names[c] = categories->columns[c].name;
    for (size_t i = 0; i < slots * k; i++)
        log_shares[i] = -categories->deviances[(1 + i / k) * slot_width(k) + i % k] / 2;
    source_constant(printer, "MODEL_TEXTS", categories->count);
    source_texts(printer, "const char *const MODEL(texts)", names, categories->count);
    print(printer, "/* Each text column's levels end with one that stands for all others. */\n");
    source_numbers(printer, "log_shares", log_shares, slots * k);
    source_far(printer, (struct schema){all.fields, d});
    return source_levels(printer, all);
}

static radial_status export(radial_context *ctx, const radial_mixture *mix, const char *path) {
    struct printer printer;
    TRY(source_begin(ctx, path, USAGE, mix->inputs, &printer));
    TRY(print_clusters(&printer, mix));
    TRY(print_categories(&printer, mix));
    TRY(print_parameters(&printer, mix));
    print(&printer, FIRST_CODE);
    print(&printer, mix->components.diagonal ? DIAGONAL_CODE : FULL_CODE);
    print(&printer, SCORE_CODE);
    print(&printer, LAST_CODE);
    return printer_close(&printer);
}

radial_status radial_mixture_export(radial_context *ctx, const radial_mixture *mix,
                                    const char *path) {
    return CALL(ctx, export(ctx, mix, path));
}
