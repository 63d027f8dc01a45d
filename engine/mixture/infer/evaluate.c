/* How well a mixture fits some rows, and how well its clusters part them. */
#include "data/labels.h"
#include "data/sweep.h"
#include "kernels/gaussian.h"
#include "kernels/products.h"
#include "mixture/em/moments.h"
#include "mixture/model.h"

#include <string.h>

/* A target with more distinct values than these allow is a quantity, not a label. */
enum { MAX_LABELS = 1 << 16, MAX_TABLE_CELLS = 1 << 21 };

struct evaluation {
    struct density density;
    enum isa isa;
    struct labels labels;
    struct moments clusters; /* of the rows as assigned */
    double weight;
    double *table; /* the weight of each cluster and label */
};

/* The sums: these, then the moments, then the table. */
enum { LOG_LIKELIHOOD, ENTROPY, GAPS_MET, HEAD = MAX_LANES };

static void evaluate_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct evaluation *e = job;
    const struct density *density = &e->density;
    const struct gaussian_kernels *kernels = gaussian_kernels(e->isa);
    struct tile inputs = *tile;
    inputs.has_missing = false;
    for (size_t t = 0; tile->has_missing && t < tile->rows; t++)
        inputs.has_missing |= row_has_gap(tile, density->d, t);
    if (inputs.has_missing && density->gaps.k == 0) {
        sums[GAPS_MET]++;
        return;
    }
    double *cluster = work;
    double *per_row = cluster + TILE_STRIDE;
    double *r = per_row + 2 * TILE_STRIDE;
    work = r + density->k * TILE_STRIDE;
    density_distances(density, e->isa, &inputs, r, work);
    kernels->best(density->k, density->peaks, -0.5, tile->padded, r, cluster, per_row);
    kernels->softmax(density->k, density->peaks, tile->padded, NULL, r, per_row,
                     per_row + TILE_STRIDE);
    products_kernels(e->isa)->gram(1, 2, tile->padded, tile->w, per_row, false, sums, 2);

    double *table = sums + HEAD + moment_sum_count(density, e->clusters.diagonal);
    memset(r, 0, density->k * TILE_STRIDE * sizeof *r);
    for (size_t t = 0; t < tile->rows; t++) {
        size_t j = (size_t)cluster[t];
        r[j * TILE_STRIDE + t] = tile->w[t];
        if (e->labels.count > 0 && !isnan(tile->y[t]))
            table[j * e->labels.count + label_index(e->labels, tile->y[t])] += tile->w[t];
    }
    moments_add(density, e->clusters.diagonal, e->isa, &inputs, r, sums + HEAD, work);
}

static radial_status gather(radial_context *ctx, const radial_mixture *mix,
                            const radial_dataset *data, bool diagonal, struct evaluation *e) {
    size_t k = mix->components.k;
    if (data->rows == 0)
        return fail(ctx, RADIAL_INVALID, "the dataset is empty: it has no rows");
    *e = (struct evaluation){mix->density, ctx->isa};
    if (data->roles[RADIAL_TARGET].count == 1)
        TRY(labels_find(ctx, role_column(data, RADIAL_TARGET, 0), data->rows,
                        min_size(MAX_LABELS, MAX_TABLE_CELLS / k), true, &e->labels));
    struct view view;
    TRY(mixture_view(ctx, mix, data, e->labels.count > 0, &view));
    if (view.targets > 0)
        view.features[view.inputs] = plain_feature(role_column(data, RADIAL_TARGET, 0));
    TRY(view_weigh(ctx, data, &view));
    TRY(moments_new(ctx, k, view.inputs, diagonal, &e->clusters));
    e->weight = view.weight;
    for (struct density *density = &e->density;;) {
        size_t moment_sums = moment_sum_count(density, diagonal);
        struct sweep pass = {&view,
                             evaluate_tile,
                             e,
                             .sum_count = HEAD + moment_sums + k * e->labels.count,
                             .work_count = (3 + k) * TILE_STRIDE +
                                           max_size(density_work_count(density),
                                                    moment_work_count(density, diagonal)),
                             .cost = density_cost(density) + moment_cost(density, diagonal)};
        double *sums = pool_raw(ctx, &ctx->scratch, pass.sum_count, sizeof *sums);
        TRY(sweep(ctx, &pass, sums));
        if (sums[GAPS_MET] == 0) {
            e->clusters.log_likelihood = sums[LOG_LIKELIHOOD];
            e->clusters.entropy = sums[ENTROPY];
            e->table = sums + HEAD + moment_sums;
            moments_finish(density, sums + HEAD, &e->clusters);
            return RADIAL_OK;
        }
        TRY(density_allow_gaps(ctx, density));
    }
}

static double pairs(double n) {
    return n * (n - 1) / 2;
}

/* Hubert and Arabie's adjusted Rand index. */
static double adjusted_rand(size_t k, size_t labels, const double *table) {
    double together = 0;
    double in_cluster = 0;
    double in_label = 0;
    double total = 0;
    for (size_t j = 0; j < k; j++) {
        double size = 0;
        for (size_t i = 0; i < labels; i++) {
            together += pairs(table[j * labels + i]);
            size += table[j * labels + i];
        }
        in_cluster += pairs(size);
        total += size;
    }
    for (size_t i = 0; i < labels; i++) {
        double size = 0;
        for (size_t j = 0; j < k; j++)
            size += table[j * labels + i];
        in_label += pairs(size);
    }
    double expected = total > 1 ? in_cluster / pairs(total) * in_label : 0;
    double most = (in_cluster + in_label) / 2;
    return most == expected ? 1 : (together - expected) / (most - expected);
}

/* Replaces the clusters' means by their distances from the mean of all. */
static void centre_means(struct moments *m, double weight) {
    for (size_t a = 0; a < m->d; a++) {
        double mean = 0;
        for (size_t j = 0; j < m->k; j++)
            mean += m->counts[j] / weight * m->means[j * m->d + a];
        for (size_t j = 0; j < m->k; j++)
            m->means[j * m->d + a] -= mean;
    }
}

static radial_status evaluate(radial_context *ctx, const radial_mixture *mix,
                              const radial_dataset *data, radial_mixture_scores *out) {
    struct evaluation e;
    TRY(gather(ctx, mix, data, true, &e));
    struct moments *m = &e.clusters;
    double parameters = (double)components_free_parameters(&mix->components);
    *out = (radial_mixture_scores){
        .log_likelihood = m->log_likelihood / e.weight,
        .harmony = (m->log_likelihood - m->entropy) / e.weight,
        .bic = parameters * log(e.weight) - 2 * m->log_likelihood,
        .aic = 2 * parameters - 2 * m->log_likelihood,
        .ari = e.labels.count > 0 ? adjusted_rand(m->k, e.labels.count, e.table) : NAN};
    out->icl = out->bic + 2 * m->entropy;
    centre_means(m, e.weight);
    for (size_t i = 0; i < m->k * m->d; i++) {
        out->within += fmax(m->scatters[i], 0);
        out->between += m->counts[i / m->d] * m->means[i] * m->means[i];
    }
    double total = out->within + out->between;
    out->sphericity = total > 0 ? out->within / total * out->between : 0;
    return RADIAL_OK;
}

static radial_status scatter(radial_context *ctx, const radial_mixture *mix,
                             const radial_dataset *data, double *total, double *within,
                             double *between) {
    struct evaluation e;
    TRY(gather(ctx, mix, data, false, &e));
    struct moments *m = &e.clusters;
    size_t d = m->d;
    centre_means(m, e.weight);
    for (size_t i = 0; i < d * d; i++) {
        within[i] = between[i] = 0;
        for (size_t j = 0; j < m->k; j++) {
            within[i] += m->scatters[j * d * d + i];
            between[i] += m->counts[j] * (m->means[j * d + i / d] * m->means[j * d + i % d]);
        }
        total[i] = within[i] + between[i];
    }
    return RADIAL_OK;
}

radial_status radial_mixture_evaluate(radial_context *ctx, const radial_mixture *mix,
                                      const radial_dataset *data, radial_mixture_scores *out) {
    return CALL(ctx, evaluate(ctx, mix, data, out));
}

radial_status radial_mixture_scatter(radial_context *ctx, const radial_mixture *mix,
                                     const radial_dataset *data, double *total, double *within,
                                     double *between) {
    return CALL(ctx, scatter(ctx, mix, data, total, within, between));
}
