/* A mixture, to and from its file. */
#include "core/linalg.h"
#include "core/options.h"
#include "io/model/fields.h"
#include "mixture/model.h"

#include <string.h>

static void write_lower_triangles(struct writer *w, const struct components *c) {
    size_t count = covariance_count(c) * c->d * (c->d + 1) / 2;
    double *packed = pool_raw(w->printer.ctx, &w->printer.ctx->scratch, count, sizeof *packed);
    double *to = packed;
    for (size_t row = 0; packed && row < covariance_count(c) * c->d; row++)
        to = mempcpy(to, c->covariances + row * c->d, (row % c->d + 1) * sizeof *to);
    write_array(w, "covariances", packed, count, 1, c->d);
}

/* Nothing where each component is a cluster. */
static void write_clusters(struct writer *w, const radial_mixture *mix) {
    size_t k = mix->components.k;
    double *clusters = k > mix->clusters.k ? SCRATCH(w->printer.ctx, double, k) : NULL;
    for (size_t j = 0; clusters && j < k; j++)
        clusters[j] = (double)mix->cluster_of[j];
    write_array(w, "clusters", clusters, k, 16, 16);
}

static void write_categories(struct writer *w, const radial_mixture *mix) {
    if (mix->categories.count == 0)
        return;
    write_begin(w, "categories", "[");
    for (size_t c = 0; c < mix->categories.count; c++) {
        const radial_category *category = &mix->categories.columns[c];
        write_begin(w, NULL, "{");
        write_text(w, "name", category->name);
        write_begin(w, "levels", "[");
        for (size_t l = 0; l < category->level_count; l++)
            write_text(w, NULL, category->levels[l]);
        write_end(w, "]");
        write_matrix(w, "shares", category->shares, mix->components.k, category->level_count);
        write_number(w, "other", category->other);
        write_end(w, "}");
    }
    write_end(w, "]");
}

void write_mixture(struct writer *w, const radial_mixture *mix) {
    const struct components *c = &mix->components;
    write_schema(w, "inputs", mix->inputs);
    write_whole(w, "k", (long long)c->k);
    write_flag(w, "shared", c->shared);
    write_flag(w, "diagonal", c->diagonal);
    write_whole(w, "free_parameters", (long long)components_free_parameters(c));
    write_matrix(w, "weights", c->weights, 1, c->k);
    write_clusters(w, mix);
    write_categories(w, mix);
    if (c->d == 0)
        return;
    write_matrix(w, "means", c->means, c->k, c->d);
    if (c->diagonal)
        write_matrix(w, "covariances", c->covariances, covariance_count(c), c->d);
    else
        write_lower_triangles(w, c);
}

/* The file has only their lower triangles. */
static const double *read_full_covariances(radial_context *ctx, const radial_value *root,
                                           size_t count, size_t d) {
    const double *from = member_numbers(ctx, root, "covariances", count * d * (d + 1) / 2);
    double *full = pool_raw(ctx, &ctx->scratch, count * d * d, sizeof *full);
    for (size_t j = 0; full && j < count; j++) {
        for (size_t a = 0; a < d; from += ++a)
            memcpy(full + (j * d + a) * d, from, (a + 1) * sizeof *full);
        mirror_lower(d, full + j * d * d);
    }
    return full;
}

static radial_status read_clusters(radial_context *ctx, const radial_value *root,
                                   radial_mixture_parameters *p) {
    const double *numbers = member_numbers_if_any(ctx, root, "clusters", p->k);
    size_t *clusters = numbers ? SCRATCH(ctx, size_t, p->k) : NULL;
    for (size_t j = 0; clusters && j < p->k; j++) {
        if (numbers[j] < 0 || numbers[j] > (double)p->k || numbers[j] != floor(numbers[j]))
            return fail(ctx, RADIAL_INVALID, "'clusters' must be whole numbers from 0 to k");
        clusters[j] = (size_t)numbers[j];
    }
    p->clusters = clusters;
    return ctx->status;
}

static radial_status read_category(radial_context *ctx, const radial_value *node, size_t k,
                                   radial_category *out) {
    const radial_value *list = member_list(ctx, node, "levels", 1, RADIAL_MAX_INPUTS);
    TRY(ctx->status);
    const char **levels = SCRATCH(ctx, const char *, list->count);
    *out = (radial_category){member_text(ctx, node, "name"), list->count, levels,
                             member_numbers(ctx, node, "shares", k * list->count),
                             member_number(ctx, node, "other")};
    for (const radial_value *item = list->first; levels && item; item = item->next)
        *levels++ = item->text;
    return ctx->status;
}

static radial_status read_categories(radial_context *ctx, const radial_value *root,
                                     struct schema inputs, radial_mixture_parameters *p) {
    if (!member(root, "categories"))
        return ctx->status;
    const radial_value *list =
        member_list(ctx, root, "categories", 1, min_size(inputs.count, RADIAL_MAX_INPUTS));
    TRY(ctx->status);
    radial_category *categories = SCRATCH(ctx, radial_category, list->count);
    TRY(ctx->status);
    for (const radial_value *item = list->first; item; item = item->next)
        if (read_category(ctx, item, p->k, &categories[p->category_count++]) != RADIAL_OK)
            return fail_within(ctx, "item %zu of 'categories'", p->category_count);
    p->categories = categories;
    return RADIAL_OK;
}

radial_status read_mixture(radial_context *ctx, const radial_value *root, radial_mixture **out) {
    radial_mixture *mix = *out = object_new(ctx, sizeof *mix);
    bool shared = member_flag(ctx, root, "shared");
    bool diagonal = member_flag(ctx, root, "diagonal");
    TRY(ctx->status);
    TRY(read_schema(ctx, root, "inputs", &mix->object.pool, &mix->inputs));
    TRY(member_report(ctx, root, &mix->object.pool, &mix->report));
    for (size_t i = 0; i < mix->inputs.count; i++)
        if (mix->inputs.fields[i].level_count > 0 || mix->inputs.fields[i].encoding)
            return fail(ctx, RADIAL_INVALID,
                        "a mixture's inputs cannot have 'levels' or be encoded");
    radial_mixture_parameters p = {(size_t)member_whole(ctx, root, "k", 1, RADIAL_MAX_SIZE),
                                   schema_width(mix->inputs), .shared = shared,
                                   .diagonal = diagonal};
    size_t count = shared ? 1 : p.k;
    p.free_parameters = (size_t)member_whole(ctx, root, "free_parameters", 0, (long long)MAX_COUNT);
    p.weights = member_numbers(ctx, root, "weights", p.k);
    TRY(read_clusters(ctx, root, &p));
    TRY(read_categories(ctx, root, mix->inputs, &p));
    if (p.inputs == 0)
        return mixture_finish(ctx, mix, &p);
    p.means = member_numbers(ctx, root, "means", p.k * p.inputs);
    p.covariances = diagonal ? member_numbers(ctx, root, "covariances", count * p.inputs)
                             : read_full_covariances(ctx, root, count, p.inputs);
    TRY(ctx->status);
    return mixture_finish(ctx, mix, &p);
}
