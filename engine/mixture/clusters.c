#include "mixture/clusters.h"

#include <stdlib.h>

static double total_weight(const struct components *c, size_t first, size_t count) {
    double sum = 0;
    for (size_t j = first; j < first + count; j++)
        sum += c->weights[j];
    return sum;
}

/* The components of a cluster without weight, as `given` may leave one, count equally. */
static double part_of(double weight, double total, size_t count) {
    return total > 0 ? weight / total : 1 / (double)count;
}

void components_pool(const struct components *c, size_t first, size_t count, struct components *out,
                     size_t place) {
    size_t d = c->d;
    double total = out->weights[place] = total_weight(c, first, count);
    double *mean = out->means + place * d;
    double *covariance = covariance_of(out, place);
    for (size_t a = 0; a < d; a++) {
        double origin = c->means[first * d + a];
        for (size_t j = first; j < first + count; j++)
            mean[a] += part_of(c->weights[j], total, count) * (c->means[j * d + a] - origin);
        mean[a] += origin;
    }
    for (size_t j = first; j < first + count; j++) {
        double part = part_of(c->weights[j], total, count);
        const double *own = c->means + j * d;
        for (size_t a = 0; a < d; a++)
            for (size_t b = out->diagonal ? a : 0; b < (out->diagonal ? a + 1 : d); b++)
                covariance[out->diagonal ? a : a * d + b] +=
                    part * (covariance_entry(c, j, a, b) + (own[a] - mean[a]) * (own[b] - mean[b]));
    }
}

static void pool_shares(const radial_mixture *mix, size_t first, size_t count, size_t place) {
    double total = mix->clusters.weights[place];
    for (size_t c = 0; c < mix->categories.count; c++) {
        const radial_category *from = &mix->categories.columns[c];
        double *to = (double *)mix->cluster_categories[c].shares + place * from->level_count;
        for (size_t j = first; j < first + count; j++)
            for (size_t l = 0; l < from->level_count; l++)
                to[l] += part_of(mix->members.weights[j], total, count) *
                         from->shares[j * from->level_count + l];
    }
}

static radial_status pool_members(radial_context *ctx, radial_mixture *mix, size_t k) {
    struct pool *pool = &mix->object.pool;
    const struct components *members = &mix->members;
    size_t texts = mix->categories.count;
    mix->clusters = (struct components){k, members->d, .diagonal = pools_to_diagonal(members),
                                        .free_parameters = members->free_parameters};
    mix->cluster_categories =
        pool_copy(ctx, pool, mix->categories.columns, texts, sizeof(radial_category));
    TRY(components_allocate(ctx, pool, &mix->clusters));
    for (size_t c = 0; c < texts; c++)
        mix->cluster_categories[c].shares =
            NEW(ctx, pool, double, (k * mix->cluster_categories[c].level_count));
    TRY(ctx->status);
    for (size_t place = 0, first = 0, end = 0; place < k; place++, first = end) {
        while (end < members->k && mix->cluster_of[end] == place + 1)
            end++;
        components_pool(members, first, end - first, &mix->clusters, place);
        pool_shares(mix, first, end - first, place);
    }
    return RADIAL_OK;
}

static radial_status drop_background(radial_context *ctx, radial_mixture *mix) {
    struct components *members = &mix->members;
    double total = total_weight(members, 0, --members->k);
    if (total == 0)
        return fail(ctx, RADIAL_INVALID, "the background cannot have all the weight");
    members->weights = NEW(ctx, &mix->object.pool, double, members->k);
    TRY(ctx->status);
    for (size_t j = 0; j < members->k; j++)
        members->weights[j] = mix->components.weights[j] / total;
    return RADIAL_OK;
}

radial_status mixture_form_clusters(radial_context *ctx, radial_mixture *mix,
                                    const size_t *cluster_of) {
    size_t count = mix->components.k;
    size_t k = 0;
    mix->cluster_of = NEW(ctx, &mix->object.pool, size_t, count);
    TRY(ctx->status);
    for (size_t j = 0; j < count; j++) {
        size_t cluster = mix->cluster_of[j] = cluster_of ? cluster_of[j] : j + 1;
        if (cluster != k + 1 && (j == 0 || (cluster != k && (cluster != 0 || j + 1 < count))))
            return fail(ctx, RADIAL_INVALID,
                        "component %zu cannot be in cluster %zu: the clusters must run in order "
                        "from 1, with any background last",
                        j + 1, cluster);
        k = max_size(k, cluster);
    }
    mix->members = mix->components;
    mix->components.background = mix->cluster_of[count - 1] == 0;
    if (mix->components.background)
        TRY(drop_background(ctx, mix));
    mix->clusters = mix->members;
    mix->cluster_categories = mix->categories.columns;
    return k < mix->members.k ? pool_members(ctx, mix, k) : RADIAL_OK;
}

struct ranked {
    const double *mean; /* of its cluster */
    size_t d, cluster, place;
};

static int compare_ranked(const void *first, const void *second) {
    const struct ranked *p = first;
    const struct ranked *q = second;
    for (size_t a = 0; a < p->d; a++)
        if (p->mean[a] != q->mean[a])
            return p->mean[a] < q->mean[a] ? -1 : 1;
    if (p->cluster != q->cluster)
        return p->cluster < q->cluster ? -1 : 1;
    return (p->place > q->place) - (p->place < q->place);
}

radial_status components_arrange(radial_context *ctx, const struct components *c, bool sorted,
                                 size_t *order, size_t *cluster_of) {
    size_t d = c->d;
    size_t members = c->k - c->background;
    struct ranked *ranks = SCRATCH(ctx, struct ranked, members);
    double *weights = SCRATCH(ctx, double, c->k);
    double *means = SCRATCH(ctx, double, (c->k * d));
    TRY(ctx->status);
    for (size_t j = 0; j < members; j++) {
        size_t cluster = c->clusters ? c->clusters[j] : j;
        double *mean = means + cluster * d;
        weights[cluster] += c->weights[j];
        for (size_t a = 0; a < d; a++)
            mean[a] +=
                part_of(c->weights[j], weights[cluster], 1) * (c->means[j * d + a] - mean[a]);
        ranks[j] = (struct ranked){mean, sorted ? d : 0, cluster, j};
    }
    qsort(ranks, members, sizeof *ranks, compare_ranked);
    order[c->k - 1] = c->k - 1;
    cluster_of[c->k - 1] = 0;
    for (size_t j = 0; j < members; j++) {
        order[j] = ranks[j].place;
        cluster_of[j] = j == 0 ? 1 : cluster_of[j - 1] + (ranks[j].cluster != ranks[j - 1].cluster);
    }
    return RADIAL_OK;
}
