#include "mixture/select/patches.h"

#include "core/sets.h"
#include "core/sort.h"
#include "mixture/em/student.h"

#define DIGAMMA_OF_NEIGHBOURS 1.5061

static double squared_cosine(const struct kd_tree *tree, size_t row, const struct neighbour *two) {
    double product = 0;
    for (size_t a = 0; a < tree->d; a++) {
        const double *x = tree->points + a;
        product += (x[two[0].index * tree->d] - x[row * tree->d]) *
                   (x[two[1].index * tree->d] - x[row * tree->d]);
    }
    return product * product / ((double)two[0].squared_distance * two[1].squared_distance + 1e-300);
}

struct neighbourhoods survey_neighbourhoods(const struct subsample *sample,
                                            const struct kd_tree *tree) {
    double half = (double)tree->d / 2;
    double rounding = 0;
    for (size_t a = 0; a < tree->d; a++)
        rounding += 4 * sample->floors[a];
    double sum = 0;
    double weight = 0;
    double alignment = 0;
    for (size_t i = 0; i < tree->count; i += 1 + tree->count / MOST_QUERIES) {
        struct neighbour nearest[NEIGHBOURS];
        size_t row = tree->order[i];
        kd_tree_nearest(tree, row, NEIGHBOURS, nearest);
        double mass = 0;
        for (size_t j = 0; j < NEIGHBOURS; j++)
            mass += sample->weights[nearest[j].index] / NEIGHBOURS;
        sum += sample->weights[row] *
               (log(mass) - half * log(nearest[NEIGHBOURS - 1].squared_distance + rounding));
        alignment += sample->weights[row] * squared_cosine(tree, row, nearest);
        weight += sample->weights[row];
    }
    double log_ball = half * log(M_PI) - log_gamma(half + 1);
    return (struct neighbourhoods){sum / weight + DIGAMMA_OF_NEIGHBOURS - log_ball -
                                       log(sample->view.weight),
                                   alignment / weight};
}

radial_status find_patches(radial_context *ctx, const struct kd_tree *tree, size_t most,
                           struct pieces *out) {
    size_t n = tree->count;
    *out = (struct pieces){SCRATCH(ctx, size_t, n), SCRATCH(ctx, size_t, n)};
    struct keyed *edges = SCRATCH(ctx, struct keyed, n * NEIGHBOURS); /* from x n + to */
    size_t *patches = sets_new(ctx, n);
    size_t *sizes = SCRATCH(ctx, size_t, n);
    size_t *places = SCRATCH(ctx, size_t, n);
    TRY(ctx->status);
    for (size_t i = 0; i < n; i++) {
        struct neighbour nearest[NEIGHBOURS];
        kd_tree_nearest(tree, tree->order[i], NEIGHBOURS, nearest);
        for (size_t j = 0; j < NEIGHBOURS; j++)
            edges[i * NEIGHBOURS + j] = (struct keyed){
                nearest[j].squared_distance, .index = tree->order[i] * n + nearest[j].index};
        sizes[i] = 1;
    }
    TRY(sort_keyed(ctx, edges, n * NEIGHBOURS));
    for (const struct keyed *edge = edges; edge < edges + n * NEIGHBOURS; edge++) {
        size_t a = sets_root(patches, edge->index / n);
        size_t b = sets_root(patches, edge->index % n);
        if (a == b || sizes[a] + sizes[b] > most)
            continue;
        patches[b] = a;
        sizes[a] += sizes[b];
        sizes[b] = 0;
    }
    size_t smallest = max_size(SMALLEST_PATCH, most / 4);
    for (size_t i = 0, end = 0; i < n; i++)
        if (sizes[i] >= smallest) {
            places[i] = end;
            out->ends[out->count++] = end += sizes[i];
        }
    for (size_t i = 0; i < n; i++) {
        size_t patch = sets_root(patches, i);
        if (sizes[patch] >= smallest)
            out->rows[places[patch]++] = i;
    }
    return check_cancelled(ctx);
}
