#include "mixture/select/shapes.h"

#include "mixture/em/student.h"
#include "mixture/select/moves.h"
#include "mixture/select/patches.h"
#include "mixture/select/search.h"

#include <string.h>

/* Beyond these, neighbours say too little of the density. */
enum { MOST_INPUTS = 4, LEAST_ROWS = 100 };
enum { SMALL_SAMPLE = 1024 };

/* By how much the neighbours' mean log density must exceed the model's: three standard errors at
 * the least rows, and a third of what a flat disc shows. */
#define MISFIT 0.1
/* Rows lie on curves if their alignment is halfway from a plane's to a line's. Those may be so
 * sparse that their density is no higher than a cloud's; but a model far above it has found them.
 */
#define ALIGNED 0.75
#define CURVE_MISFIT (-0.4)
#define FIRST_STRAYS 0.03 /* the background's share, to start with */

/* A component straddles two clusters if each has so many of its rows, and such a share. */
#define STRADDLING_ROWS 10.0
#define STRADDLING_SHARE 0.1
#define MISPLACED_SHARE 0.02 /* is enough where no cluster is added, and only the borders move */

/* The rows of a patch, and the patches of a large sample. On a curve they must be short. */
static const struct patching { size_t rows, count; } clouds = {14, 64}, curves = {9, 128};

/* For each component of the best, the cluster of the kept candidate that has most of its rows. */
static radial_status find_origins(struct search *s, size_t **out) {
    radial_context *ctx = s->job->fit.ctx;
    const struct partition *t = &s->best->partition;
    size_t k = candidate_size(s->kept);
    size_t *origins = *out = SCRATCH(ctx, size_t, candidate_size(s->best));
    size_t *votes = SCRATCH(ctx, size_t, k + 1);
    TRY(ctx->status);
    for (size_t j = 0; j < candidate_size(s->best); j++) {
        memset(votes, 0, (k + 1) * sizeof *votes);
        for (size_t i = t->firsts[j]; i < t->firsts[j + 1]; i++) {
            size_t owner = s->kept->partition.assignments[t->rows[i]].owner;
            size_t cluster = owner < k ? s->kept_linkage.clusters[owner] : k;
            votes[cluster]++;
            origins[j] = votes[cluster] > votes[origins[j]] ? cluster : origins[j];
        }
    }
    return RADIAL_OK;
}

radial_status link_best(struct search *s, size_t least) {
    size_t *origins = NULL;
    if (s->kept)
        TRY(find_origins(s, &origins));
    return link_components(s->job->fit.ctx, &s->sample, &s->best->em.model, &s->best->partition,
                           origins, least, &s->linkage);
}

/* Whether some component of the kept candidate straddles two of the best's clusters. */
static radial_status find_straddle(struct search *s, bool *found) {
    const struct partition *t = &s->kept->partition;
    size_t k = candidate_size(s->best);
    size_t *counts = SCRATCH(s->job->fit.ctx, size_t, k);
    TRY(s->job->fit.ctx->status);
    double share = s->linkage.count > s->kept_linkage.count ? STRADDLING_SHARE : MISPLACED_SHARE;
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
    TRY(candidate_fit(s, c, 1));
    return s->best && s->best->score > score ? search_improve(s, true) : RADIAL_OK;
}

/* Leaves no best unless the patches are a better density than the kept candidate. On sparse curves
 * they never are, and EM would draw them across the gaps, so there they stay as they were found. */
static radial_status fit_patches(struct search *s, const struct kd_tree *tree,
                                 const struct patching *size) {
    struct pieces patches;
    struct candidate *c = NULL;
    TRY(find_patches(s->job->fit.ctx, tree, max_size(size->rows, tree->count / size->count),
                     &patches));
    if (patches.count < 2)
        return RADIAL_OK;
    TRY(candidate_new(s, NULL, patches.count, &c));
    for (size_t j = 0; j < patches.count; j++)
        TRY(piece_moments(s, &patches, j, &c->em.moments, j));
    c->em.dof = 0;
    if (size == &curves)
        return candidate_fit(s, c, 1);
    c->em.background.share = fmax(s->kept->em.background.share, FIRST_STRAYS);
    TRY(candidate_fit(s, c, FEW_PASSES));
    TRY(search_prune(s, &c));

    if (tree->count <= SMALL_SAMPLE)
        TRY(split_freely(s));
    if (s->best && !(s->best->score > s->criterion->score(s->criterion, &s->kept->em)))
        s->best = NULL;
    return RADIAL_OK;
}

static radial_status try_patches(struct search *s, const struct kd_tree *tree,
                                 const struct patching *size) {
    const struct criterion *criterion = s->criterion;
    struct record *records = s->records;
    s->kept = s->best;
    s->kept_linkage = s->linkage;
    s->best = NULL;
    s->records = NULL;
    s->criterion = &evidence_criterion;
    TRY(fit_patches(s, tree, size));
    s->criterion = criterion;
    s->records = records;
    bool straddles = false;
    if (s->best) {
        TRY(link_best(s, 1));
        TRY(find_straddle(s, &straddles));
    }
    if (!straddles) {
        s->best = s->kept;
        s->linkage = s->kept_linkage;
        s->kept = NULL;
    }
    return RADIAL_OK;
}

radial_status refine_shapes(struct search *s) {
    const struct view *view = &s->sample.view;
    const struct em *best = &s->best->em;
    /* Peaked clusters fit badly too, but smaller pieces would only part their cores from them. */
    if (view->inputs < 2 || view->inputs > MOST_INPUTS || view->rows < LEAST_ROWS ||
        view->has_missing || tails_matter(best->dof, view->inputs, view->weight))
        return RADIAL_OK;
    struct kd_tree tree;
    TRY(kd_tree_new(s->job->fit.ctx, view->rows, view->inputs, s->sample.cells, &tree));
    struct neighbourhoods near = survey_neighbourhoods(&s->sample, &tree);
    double misfit = near.log_density - best->moments.log_likelihood / view->weight;
    if (near.alignment > ALIGNED && misfit > CURVE_MISFIT)
        return try_patches(s, &tree, &curves);
    return misfit > MISFIT ? try_patches(s, &tree, &clouds) : RADIAL_OK;
}
