#include "mixture/select/shapes.h"

#include "core/linalg.h"
#include "mixture/em/student.h"
#include "mixture/select/moves.h"
#include "mixture/select/patches.h"
#include "mixture/select/search.h"

#include <string.h>

radial_status link_best(struct search *s, size_t least) {
    return link_components(s->job->fit.ctx, &s->sample, &s->best->em.model, &s->best->partition,
                           least, &s->linkage);
}

/* Pearson's test on a grid. */
static radial_status test_uniform(struct search *s, bool *is_box) {
    const struct subsample *sample = &s->sample;
    const struct profile *profiles = s->settings.prior.profiles;
    size_t d = sample->view.inputs;
    double n = sample->view.weight;
    size_t side = (size_t)fmax(pow(n / ROWS_PER_CELL, 1 / (double)d), 2);
    double cells = pow((double)side, (double)d);
    double *counts = SCRATCH(s->job->fit.ctx, double, (size_t)cells + 1);
    TRY(s->job->fit.ctx->status);
    for (size_t t = 0; t < sample->view.rows; t++) {
        size_t cell = 0;
        for (size_t a = 0; a < d; a++) {
            double place =
                (sample->cells[t * d + a] - profiles[a].min) / (profiles[a].max - profiles[a].min);
            cell = cell * side + min_size((size_t)fmax(place * (double)side, 0), side - 1);
        }
        counts[cell] += sample->weights[t];
    }
    double statistic = dot((size_t)cells, counts, counts) * cells / n - n;
    *is_box = statistic < cells - 1 + UNEVEN * sqrt(2 * (cells - 1));
    return RADIAL_OK;
}

/* With few rows, the halves of a uniform box can pass for two Gaussians. */
static radial_status test_box(struct search *s, bool *is_box) {
    const struct view *view = &s->sample.view;
    const struct em *best = &s->best->em;
    if (view->inputs > BOX_INPUTS || view->rows > BOX_ROWS || view->has_missing)
        return RADIAL_OK;
    double score = evidence_criterion.score(&evidence_criterion, best);
    double box = view->weight * background_log_density(&best->background, view->inputs) -
                 (double)view->inputs * log(view->weight);
    return box > score ? test_uniform(s, is_box) : RADIAL_OK;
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
        s->kept = NULL;
    }
    return RADIAL_OK;
}

radial_status find_shapes(struct search *s) {
    bool is_box = false;
    TRY(link_best(s, 1));
    TRY(test_box(s, &is_box));
    if (is_box) {
        memset(s->linkage.clusters, 0, candidate_size(s->best) * sizeof *s->linkage.clusters);
        s->linkage.count = 1;
    }
    if (is_box || s->enlarged || search_is_over(s))
        return RADIAL_OK;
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
