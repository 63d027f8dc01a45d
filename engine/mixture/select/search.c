/*
 * The search for the mixture with the best score (criterion.c). Every step is the same:
 *
 *     propose   splits, removals or a background (moves.h), or a start from k-means
 *     refit     by a few passes of EM      } candidate_try
 *     accept    if it scores best so far   }
 *
 * Splits overshoot and removals come back, each going on from the last candidate, accepted or not.
 * See doc/choosing-k.md, and constants.h for every number.
 */
#include "mixture/select/search.h"

#include "core/argmax.h"
#include "kmeans/kmeans.h"
#include "mixture/select/moves.h"

static size_t most_rows(const struct search *s) {
    return (size_t)(MOST_CELLS / missing_cost(s)) / (s->view.inputs + 8);
}

/* Of the sample that would come next; 0 if it would not be much larger. */
static size_t next_rows(const struct search *s) {
    size_t rows = min_size(GROWTH * s->sample.view.rows, most_rows(s));
    return min_size(rows, s->view.rows) > s->sample.view.rows && rows >= 2 * s->sample.view.rows
               ? rows
               : 0;
}

/* The best has too few rows for each component to be worth polishing, and more are to come. */
static bool is_starved(const struct search *s) {
    return s->least < s->most && next_rows(s) > 0 &&
           s->sample.view.rows < STARVED_ROWS * candidate_size(s->best);
}

/* With a fixed k, only moves that promise nothing lead out of a local maximum. */
static bool is_spent(const struct search *s) {
    return s->work >= (s->least < s->most ? EXPLORING_BUDGET : WORK_BUDGET);
}

static bool may_explore(const struct search *s) {
    return !is_starved(s) && !is_spent(s) && !s->enlarged && !search_is_over(s);
}

/* Whether the best has gained more than a few further passes of EM would. */
static bool gained(const struct search *s, double before) {
    return s->best->score > before + 1 + score_noise(&s->best->em);
}

radial_status search_prune(struct search *s, struct candidate **c) {
    struct pool *scratch = &s->job->fit.ctx->scratch;
    for (bool helps = true; candidate_size(*c) > s->least && !search_is_over(s);) {
        struct pool mark = *scratch;
        size_t k = candidate_size(*c);
        double before = (*c)->score;
        struct moves moves;
        TRY(propose_removals(s, *c, &moves));
        if (helps && moves.promising > 0)
            TRY(apply_removals(s, *c, moves.list, moves.promising, s->least, c));
        else if (k > s->most)
            TRY(apply_removals(s, *c, moves.list, moves.count, (k + s->most) / 2, c));
        else
            break;
        TRY(candidate_try(s, *c, FEW_PASSES));
        helps = (*c)->score >= before || candidate_size(*c) + 1 < k;
        pool_rewind(scratch, mark);
    }
    return RADIAL_OK;
}

/* Makes all the promising splits and prunes. If that leaves a larger model that is no better, the
 * clusters may lie deeper, so it goes on from there. */
static radial_status grow(struct search *s, struct candidate *c, struct moves splits) {
    double before = s->best->score;
    for (size_t level = 1; splits.promising > 0 && !search_is_over(s); level++) {
        size_t k = candidate_size(c);
        TRY(apply_splits(s, c, splits.list, splits.promising, &c));
        s->reached = candidate_size(c);
        TRY(candidate_try(s, c, FEW_PASSES));
        TRY(search_prune(s, &c));
        s->overshoot = gained(s, before) ? 0 : s->reached;
        if (gained(s, before) || level == LOOK_AHEAD || candidate_size(c) <= k || !may_explore(s))
            break;
        TRY(propose_splits(s, c, &splits));
    }
    return RADIAL_OK;
}

/* Tries the least bad removals, then splits, one by one until one gains after all. The moves are
 * those of the best, so any change to that ends the tries. */
static radial_status try_singly(struct search *s, struct moves splits) {
    struct candidate *parent = s->best;
    struct candidate *c = NULL;
    double before = parent->score;
    struct moves removals = {0};
    if (candidate_size(parent) > s->least)
        TRY(propose_removals(s, parent, &removals));
    for (size_t i = 0; i < min_size(SINGLE_TRIES, removals.count); i++) {
        if (s->best->score != before || !may_explore(s))
            return RADIAL_OK;
        TRY(apply_removals(s, parent, removals.list + i, 1, s->least, &c));
        TRY(candidate_try(s, c, MANY_PASSES));
    }
    size_t first = splits.promising == 1; /* which was tried alone already */
    for (size_t i = first; i < min_size(first + SINGLE_TRIES, splits.count); i++) {
        if (s->best->score != before || !may_explore(s))
            return RADIAL_OK;
        TRY(apply_splits(s, parent, splits.list + i, 1, &c));
        TRY(candidate_try(s, c, MANY_PASSES));
        TRY(search_prune(s, &c));
    }
    return RADIAL_OK;
}

static radial_status refit_best(struct search *s) {
    struct candidate *c = NULL;
    TRY(candidate_new(s, s->best, candidate_size(s->best), &c));
    return candidate_try(s, c, MANY_PASSES);
}

/* Pruning undid a quarter of the last splits' pieces, so they were past the clusters already. */
static bool is_saturated(const struct search *s) {
    return is_spent(s) && s->least < s->most && 4 * candidate_size(s->best) < 3 * s->reached;
}

radial_status search_improve(struct search *s, bool thorough) {
    struct pool *scratch = &s->job->fit.ctx->scratch;
    for (size_t round = 0; round < MOST_ROUNDS && !search_is_over(s); round++) {
        struct pool mark = *scratch;
        double before = s->best->score;
        size_t k = candidate_size(s->best);
        bool repeats = s->exhausted == before;
        if (repeats && !(thorough && may_explore(s)))
            break;
        struct moves splits;
        TRY(propose_splits(s, s->best, &splits));
        if (!repeats)
            TRY(grow(s, s->best, splits));
        if (s->best->score == before)
            s->exhausted = before;
        if (thorough && s->best->score == before && may_explore(s))
            TRY(try_singly(s, splits));
        pool_rewind(scratch, mark);
        if (!gained(s, before) || is_saturated(s) ||
            (!may_explore(s) && candidate_size(s->best) < k + k / 8 + 1))
            break;
        if (s->work < WORK_BUDGET)
            TRY(refit_best(s));
    }
    return RADIAL_OK;
}

/* A candidate that starts from k-means; none if the time runs out first. */
static radial_status seed(struct search *s, size_t k, uint64_t stream, struct candidate **c) {
    radial_context *ctx = s->job->fit.ctx;
    struct pool mark = ctx->scratch;
    struct random random = random_stream(s->job->options.fit.seed, stream);
    struct centres centres;
    TRY(centres_new(ctx, k, s->sample.view.inputs, NULL, &centres));
    centres.deadline = fit_deadline(&s->job->fit);
    if (k > 1)
        TRY(kmeans(ctx, &s->sample.filled, KMEANS_STEPS, &random, &centres));
    if (centres.late) {
        TRY(fit_poll(&s->job->fit));
        size_t d = s->sample.view.inputs;
        for (size_t i = 0; s->sample.conditioning && i < k * d; i++)
            centres.means[i] = undo_warp(s->sample.conditioning->warps[i % d], centres.means[i]);
        return s->best ? RADIAL_OK
                       : components_of_centres(ctx, &s->sample.view, k, centres.means,
                                               centres.error, &s->rough);
    }
    TRY(candidate_new(s, NULL, k, c));
    (*c)->em.view = &s->sample.filled;
    TRY(em_start(ctx, &(*c)->em,
                 &(struct components){k, s->sample.view.inputs, .means = centres.means}));
    (*c)->em.view = &s->sample.view;
    pool_rewind(&ctx->scratch, mark);
    return candidate_try(s, *c, k > s->least ? FEW_PASSES : MANY_PASSES);
}

/* Comes down from a surplus of k-means centres, twice if the clusters overlap much, and again for
 * as long as that finds more. */
static radial_status restart(struct search *s) {
    size_t starts = s->job->options.starts;
    bool more = true;
    for (size_t start = 1; starts ? start < starts && !search_is_over(s) : more && may_explore(s);
         start++) {
        size_t k = candidate_size(s->best);
        size_t guess = max_size(k, s->overshoot);
        size_t surplus =
            max_size(min_size(guess + guess / 3 + 6, s->sample.view.rows / 8), s->least);
        s->overshoot = 0;
        struct candidate *c = NULL;
        TRY(seed(s, surplus, start, &c));
        if (c)
            TRY(search_prune(s, &c));
        more = candidate_size(s->best) > k ||
               (start == 1 && s->best->em.moments.entropy > CROWDED * s->sample.view.weight);
    }
    return RADIAL_OK;
}

static bool is_well_parted(const struct search *s) {
    const struct em *best = &s->best->em;
    return best->model.k > 1 && best->moments.entropy < CLEAR * best->view->weight;
}

bool search_is_clear(const struct search *s) {
    return is_well_parted(s) && !s->misfit;
}

/* A very small cluster shows as rows in the background, or at a q that chance would give at most
 * one row (Laurent and Massart's bound on chi-squared). Only the weights of a t tell the q. */
static bool has_outliers(const struct candidate *c) {
    size_t rows = c->em.view->rows;
    double d = (double)c->em.model.d;
    double q = d + 2 * sqrt(d * log((double)rows)) + 2 * log((double)rows);
    size_t count = 0;
    for (const struct assignment *row = c->partition.assignments;
         row < c->partition.assignments + rows; row++)
        count += row->owner == c->em.model.k || row->weight < (c->dof + d) / (c->dof + q);
    return c->dof == 0 || count > 1;
}

/* More clusters may hide in the best's: some are not Gaussian, or have too few rows to show it. */
static bool may_hide_more(const struct search *s) {
    return s->misfit || s->sample.view.rows < AMPLE_ROWS * candidate_size(s->best);
}

radial_status link_best(struct search *s, size_t least) {
    return link_components(s->job->fit.ctx, &s->sample, &s->best->em.model, &s->best->partition,
                           least, &s->linkage);
}

/* Where ample rows show most components to be pieces of shapes, another tiling gains nothing. */
static radial_status test_tiled(struct search *s, bool *tiled) {
    if (!s->any_shape || s->least > 1 || s->sample.view.rows < TILED_ROWS || !may_explore(s))
        return RADIAL_OK;
    TRY(link_best(s, 1));
    *tiled = 2 * s->linkage.count <= candidate_size(s->best);
    return RADIAL_OK;
}

static radial_status search_afresh(struct search *s) {
    struct candidate *c = NULL;
    TRY(seed(s, s->least, 0, &c));
    if (s->most == 1 || !s->best)
        return RADIAL_OK;
    TRY(search_improve(s, false));
    bool done =
        search_is_clear(s) && (s->least > 1 || !(may_hide_more(s) || has_outliers(s->best)));
    if (!done)
        TRY(test_tiled(s, &done));
    if (done && !s->job->options.starts)
        return RADIAL_OK;
    double before = s->best->score;
    TRY(restart(s));
    bool settled = !may_explore(s) || is_well_parted(s);
    return settled && !gained(s, before) && s->least == 1 ? RADIAL_OK : search_improve(s, true);
}

static radial_status draw(struct search *s, size_t rows) {
    radial_context *ctx = s->job->fit.ctx;
    const struct view *view = &s->view;
    s->records = SCRATCH(ctx, struct record, s->most + 1);
    s->settings.view = &s->sample.view;
    TRY(subsample_draw(ctx, view, view->rows < rows + rows / 2 ? view->rows : rows, s->least,
                       s->job->options.fit.seed, &s->sample));
    s->settings.local = s->sample.local;
    s->record_rows = s->sample.view.weight;
    return RADIAL_OK;
}

/* Looks in a larger sample for clusters that were too small or too many for the last. */
static radial_status enlarge(struct search *s, size_t rows, bool *found) {
    struct record *records = s->records;
    double record_rows = s->record_rows;
    size_t k = candidate_size(s->best);
    bool crowded = may_hide_more(s);
    bool starved = is_starved(s);
    s->sample.unsorted = !crowded && k < FEWEST_LOCAL;
    TRY(draw(s, rows));
    struct candidate *c = NULL;
    TRY(candidate_new(s, s->best, k, &c));
    TRY(em_start(s->job->fit.ctx, &c->em, &s->best->em.model));
    s->best = NULL;
    TRY(candidate_try(s, c, FEW_PASSES));
    s->enlarged = true;
    /* With a few rows each, many clusters can hide in one broad component that no cut opens. */
    const struct components *model = &s->best->em.model;
    double broadest = model->weights[argmax(model->weights, model->k, 1)];
    if (starved && fmax(broadest, s->best->em.background.share) > BROAD_SHARE) {
        TRY(seed(s, min_size(2 * k, s->most), 1, &c));
        if (c)
            TRY(search_prune(s, &c));
    }
    if (crowded || has_outliers(s->best))
        TRY(search_improve(s, false));
    if (!(*found = candidate_size(s->best) != k)) {
        s->records = records;
        s->record_rows = record_rows;
    }
    return RADIAL_OK;
}

static radial_status try_background(struct search *s) {
    struct candidate *c = NULL;
    bool needed = false;
    TRY(propose_background(s, s->best, &c, &needed));
    if (!c)
        return RADIAL_OK;
    TRY(candidate_try(s, c, MANY_PASSES));
    s->best = needed && isfinite(c->score) ? c : s->best;
    return search_prune(s, &c);
}

/* Sets the strays aside, and links the components into clusters. */
static radial_status conclude_sample(struct search *s) {
    s->linkage = (struct linkage){.count = candidate_size(s->best)};
    if (!s->any_shape || s->least == s->most)
        return RADIAL_OK;
    bool helps = !is_starved(s);
    for (size_t round = 0; round < BACKGROUND_ROUNDS && helps && !search_is_over(s); round++) {
        double before = s->best->score;
        TRY(try_background(s));
        helps = s->best->score != before && s->work < WORK_BUDGET;
        if (helps && gained(s, before))
            TRY(search_improve(s, false));
    }
    TRY(link_best(s, 1));
    return s->enlarged || search_is_over(s) ? RADIAL_OK : refine_shapes(s);
}

static void free_slots(void *search) {
    struct search *s = search;
    for (size_t i = 0; i < COUNT_OF(s->slots); i++)
        pool_rewind(&s->slots[i].pool, (struct pool){0});
}

radial_status search_run(struct search *s) {
    radial_context *ctx = s->job->fit.ctx;
    const struct view *view = &s->view;
    TRY(pool_defer(ctx, &ctx->scratch, free_slots, s));
    s->exhausted = NAN;
    /* Unequal weights make each row worth less. */
    double first = fmin(FIRST_ROWS * (double)view->rows / view->weight, 2 * (double)most_rows(s));
    TRY(draw(s, max_size((size_t)first, ROWS_PER_COMPONENT * s->least)));
    TRY(search_afresh(s));
    if (!s->best)
        return RADIAL_OK;
    TRY(conclude_sample(s));
    bool shaped = s->linkage.count < candidate_size(s->best);
    bool found =
        s->least < s->most && (!shaped || s->sample.view.rows < AMPLE_ROWS * s->linkage.count);
    while (found && next_rows(s) > 0 && !search_is_over(s)) {
        TRY(enlarge(s, next_rows(s), &found));
        TRY(conclude_sample(s));
    }
    return RADIAL_OK;
}
