/* How well a mixture fits some rows, and how well its clusters part them. */
#include "core/argmax.h"
#include "data/labels.h"
#include "kernels/products.h"
#include "mixture/em/regroup.h"
#include "mixture/infer/query.h"

#include <string.h>

/* A target with more distinct values than these allow is a quantity, not a label. */
enum { MAX_LABELS = 1 << 16, MAX_TABLE_CELLS = 1 << 21 };

struct evaluation {
    struct labels labels;
    struct moments moments; /* of the rows, each with the likeliest component of its cluster */
    double weight;
    double *table; /* the weight of each cluster and label */
};

/* The sums: these, then the moments, then the table. */
enum { LOG_LIKELIHOOD, ENTROPY, HEAD = MAX_LANES };

static void add_rows(const struct query *query, const struct scored_tile *scored,
                     const double *values, size_t place) {
    products_kernels(query->isa)
        ->gram(1, 1, scored->tile.padded, scored->tile.w, values, false, scored->sums + place, 1);
}

/* Adds the log-likelihood and the entropy over the clusters. Leaves the members' responsibilities
 * in q, and each row's cluster in the first spare column. */
static void weigh_clusters(const struct query *query, const struct scored_tile *scored) {
    const radial_mixture *mix = query->mix;
    size_t rows = scored->tile.padded;
    struct scored_tile copy = *scored;
    copy.q = scored->work;
    if (mix->components.background) {
        memcpy(copy.q, scored->q, mix->components.k * TILE_STRIDE * sizeof *copy.q);
        to_responsibilities(query, &copy, mix->components.k);
        add_rows(query, scored, scored->row, LOG_LIKELIHOOD);
    }
    to_responsibilities(query, scored, mix->members.k);
    if (!mix->components.background)
        add_rows(query, scored, scored->row, LOG_LIKELIHOOD);
    double *entropies = scored->row + TILE_STRIDE;
    if (mixture_is_grouped(mix)) {
        sum_by_cluster(mix, rows, scored->q, copy.q);
        memset(entropies, 0, rows * sizeof *entropies);
        for (const double *p = copy.q; p < copy.q + mix->clusters.k * TILE_STRIDE; p += TILE_STRIDE)
            for (size_t t = 0; t < rows; t++)
                entropies[t] -= p[t] > 0 ? p[t] * log(p[t]) : 0;
    }
    add_rows(query, scored, entropies, ENTROPY);
    find_largest(query, scored, mix->clusters.k, mixture_is_grouped(mix) ? copy.q : scored->q);
}

static size_t likeliest_member(const radial_mixture *mix, size_t cluster, const double *r) {
    size_t first = cluster;
    while (mix->cluster_of[first] <= cluster)
        first++;
    size_t end = first + 1;
    while (end < mix->members.k && mix->cluster_of[end] == cluster + 1)
        end++;
    return first + argmax(r + first * TILE_STRIDE, end - first, TILE_STRIDE);
}

static size_t moment_sums(const struct query *query) {
    const struct evaluation *e = query->job;
    return query->density.d > 0 ? moment_sum_count(&query->density, e->moments.diagonal) : 0;
}

static void evaluate_tile(const struct query *query, const struct scored_tile *scored) {
    const struct evaluation *e = query->job;
    const struct density *density = &query->density;
    const struct tile *tile = &scored->tile;
    double *table = scored->sums + HEAD + moment_sums(query);
    size_t members[TILE_ROWS];
    weigh_clusters(query, scored);
    for (size_t t = 0; t < tile->rows; t++) {
        size_t cluster = (size_t)scored->row[t];
        members[t] = mixture_is_grouped(query->mix)
                         ? likeliest_member(query->mix, cluster, scored->q + t)
                         : cluster;
        if (e->labels.count > 0 && !isnan(tile->y[t]))
            table[cluster * e->labels.count + label_index(e->labels, tile->y[t])] += tile->w[t];
    }
    memset(scored->q, 0, density->k * TILE_STRIDE * sizeof *scored->q);
    for (size_t t = 0; t < tile->rows; t++)
        scored->q[members[t] * TILE_STRIDE + t] = tile->w[t];
    if (density->d > 0)
        moments_add(density, e->moments.diagonal, query->isa, tile, scored->q, scored->sums + HEAD,
                    scored->work);
}

static void size_evaluation(const struct query *query, struct sweep *pass) {
    const struct evaluation *e = query->job;
    const struct density *density = &query->density;
    pass->sum_count = HEAD + moment_sums(query) + query->mix->clusters.k * e->labels.count;
    pass->work_count =
        max_size(density->k * TILE_STRIDE, moment_work_count(density, e->moments.diagonal));
    pass->cost += moment_cost(density, e->moments.diagonal);
}

/* From the moments of the components to those of the clusters. */
static void join_members(const radial_mixture *mix, struct moments *m) {
    for (size_t j = 1; j < mix->members.k; j++)
        (mix->cluster_of[j] == mix->cluster_of[j - 1] ? moments_join : moments_copy)(
            m, mix->cluster_of[j] - 1, m, j);
    m->k = mix->clusters.k;
}

static radial_status gather(radial_context *ctx, const radial_mixture *mix,
                            const radial_dataset *data, bool diagonal, struct evaluation *e) {
    if (data->rows == 0)
        return fail(ctx, RADIAL_INVALID, "the dataset is empty: it has no rows");
    *e = (struct evaluation){0};
    if (data->roles[RADIAL_TARGET].count == 1)
        TRY(labels_find(ctx, role_column(data, RADIAL_TARGET, 0), data->rows,
                        min_size(MAX_LABELS, MAX_TABLE_CELLS / mix->clusters.k), true, &e->labels));
    struct query query;
    struct view *view = &query.view;
    TRY(query_open(ctx, mix, data, e->labels.count > 0, &query));
    if (view->targets > 0)
        view->features[view->inputs] = plain_feature(role_column(data, RADIAL_TARGET, 0));
    TRY(view_weigh(ctx, data, view));
    TRY(moments_new(ctx, mix->components.k, view->inputs, diagonal, &e->moments));
    double *sums = NULL;
    TRY(query_sweep(ctx, &query, &(struct query_pass){evaluate_tile, e, size_evaluation}, &sums));
    e->weight = view->weight;
    e->moments.log_likelihood = sums[LOG_LIKELIHOOD];
    e->moments.entropy = sums[ENTROPY];
    e->table = sums + HEAD + moment_sums(&query);
    if (view->inputs > 0)
        moments_finish(&query.density, sums + HEAD, &e->moments);
    join_members(mix, &e->moments);
    return RADIAL_OK;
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
    struct moments *m = &e.moments;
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
    struct moments *m = &e.moments;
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
