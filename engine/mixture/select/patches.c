/*
 * No straight cut may reveal the arms of a spiral. So where the rows' neighbours show structure
 * that the best has missed, smaller components start from patches of the graph that joins each row
 * to its nearest neighbours. They become the best if an old component straddles two of their
 * clusters.
 */
#include "core/sets.h"
#include "core/sort.h"
#include "data/neighbours.h"
#include "mixture/em/student.h"
#include "mixture/select/moves.h"
#include "mixture/select/search.h"

#include <string.h>

#define DIGAMMA_OF_NEIGHBOURS 1.5061

/* What the rows' nearest neighbours say, with no shape assumed. */
struct neighbourhoods {
    double log_density; /* its mean over the rows, by Kozachenko and Leonenko's estimate */
    double alignment; /* the mean squared cosine between the two nearest: 1 on a curve, else 1/d */
};

static double squared_cosine(const struct kd_tree *tree, size_t row, const struct neighbour *two) {
    double product = 0;
    for (size_t a = 0; a < tree->d; a++) {
        const double *x = tree->points + a;
        product += (x[two[0].index * tree->d] - x[row * tree->d]) *
                   (x[two[1].index * tree->d] - x[row * tree->d]);
    }
    return product * product / ((double)two[0].squared_distance * two[1].squared_distance + 1e-300);
}

static struct neighbourhoods survey_neighbourhoods(const struct subsample *sample,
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

/* In scratch memory: single linkage, with no patch of more than `most` rows. The rows of very small
 * patches are left out. */
static radial_status find_patches(radial_context *ctx, const struct kd_tree *tree, size_t most,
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

/* Whether some component of the kept candidate straddles two of the best's clusters. */
static radial_status find_straddle(struct search *s, double share, bool *found) {
    const struct partition *t = &s->kept->partition;
    size_t k = candidate_size(s->best);
    size_t *counts = SCRATCH(s->job->fit.ctx, size_t, k);
    TRY(s->job->fit.ctx->status);
    for (size_t j = 0; j < candidate_size(s->kept) && !*found; j++) {
        double rows = (double)(t->firsts[j + 1] - t->firsts[j]);
        size_t enough = (size_t)fmax(STRADDLING_ROWS, share * rows);
        size_t clusters = 0;
        memset(counts, 0, k * sizeof *counts);
        for (size_t i = t->firsts[j]; i < t->firsts[j + 1]; i++) {
            size_t owner = s->best->partition.assignments[t->rows[i]].owner;
            clusters += owner < k && ++counts[s->linkage.clusters[owner]] == enough;
        }
        *found = clusters > 1;
    }
    return RADIAL_OK;
}

/* Small patches can hold each other in place. So a small sample also gets a start from above: the
 * kept candidate, split with no penalty for overlap. */
static radial_status split_freely(struct search *s) {
    struct candidate *patched = s->best;
    struct candidate *c = NULL;
    double score = patched ? patched->score : -INFINITY;
    TRY(candidate_new(s, s->kept, candidate_size(s->kept), &c));
    c->em.dof = 0;
    TRY(candidate_try(s, c, 1));
    return s->best && s->best->score > score ? search_improve(s, true) : RADIAL_OK;
}

/* Leaves no best unless the patches are a better density than the kept candidate. On sparse curves
 * they never are, and EM would draw them across the gaps, so there they stay as they were found. */
static radial_status fit_patches(struct search *s, const struct kd_tree *tree, bool curves) {
    struct pieces patches;
    struct candidate *c = NULL;
    size_t rows = curves ? max_size(CURVE_PATCH_ROWS, tree->count / CURVE_PATCHES)
                         : max_size(CLOUD_PATCH_ROWS, tree->count / CLOUD_PATCHES);
    TRY(find_patches(s->job->fit.ctx, tree, rows, &patches));
    if (patches.count < 2)
        return RADIAL_OK;
    TRY(candidate_new(s, NULL, patches.count, &c));
    for (size_t j = 0; j < patches.count; j++)
        TRY(piece_moments(s, &patches, j, &c->em.moments, j));
    c->em.dof = 0;
    if (curves)
        return candidate_try(s, c, 1);
    c->em.background.share = fmax(s->kept->em.background.share, PATCH_STRAYS);
    TRY(candidate_try(s, c, FEW_PASSES));
    TRY(search_prune(s, &c));
    if (tree->count <= SMALL_SAMPLE)
        TRY(split_freely(s));
    if (s->best && !(s->best->score > s->criterion->score(s->criterion, &s->kept->em)))
        s->best = NULL;
    return RADIAL_OK;
}

static radial_status try_patches(struct search *s, const struct kd_tree *tree, bool curves) {
    const struct criterion *criterion = s->criterion;
    struct record *records = s->records;
    struct linkage linkage = s->linkage;
    s->kept = s->best;
    s->best = NULL;
    s->records = NULL;
    s->criterion = &evidence_criterion;
    TRY(fit_patches(s, tree, curves));
    s->criterion = criterion;
    s->records = records;
    bool straddles = false;
    if (s->best) {
        TRY(link_best(s, 1));
        TRY(find_straddle(s, s->linkage.count > linkage.count ? STRADDLING_SHARE : MISPLACED_SHARE,
                          &straddles));
    }
    if (!straddles) {
        s->best = s->kept;
        s->linkage = linkage;
    }
    s->kept = NULL;
    return RADIAL_OK;
}

radial_status refine_shapes(struct search *s) {
    const struct view *view = &s->sample.view;
    const struct em *best = &s->best->em;
    /* Peaked clusters fit badly too, but smaller pieces would only part their cores from them. */
    if (view->inputs < 2 || view->inputs > MOST_PATCHED_INPUTS || view->rows < LEAST_PATCHED_ROWS ||
        view->has_missing || tails_matter(best->dof, view->inputs, view->weight))
        return RADIAL_OK;
    struct kd_tree tree;
    TRY(kd_tree_new(s->job->fit.ctx, view->rows, view->inputs, s->sample.cells, &tree));
    struct neighbourhoods near = survey_neighbourhoods(&s->sample, &tree);
    double misfit = near.log_density - best->moments.log_likelihood / view->weight;
    bool curves = near.alignment > ALIGNED;
    return misfit > (curves ? CURVE_MISFIT : MISFIT) ? try_patches(s, &tree, curves) : RADIAL_OK;
}
