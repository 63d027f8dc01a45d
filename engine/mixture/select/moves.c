#include "mixture/select/moves.h"

#include "core/argmax.h"
#include "mixture/em/student.h"

#include <stdlib.h>
#include <string.h>

static int compare_moves(const void *first, const void *second) {
    const struct move *a = first;
    const struct move *b = second;
    if (a->promising != b->promising)
        return b->promising - a->promising;
    if (a->gain != b->gain)
        return a->gain < b->gain ? 1 : -1;
    if (a->component != b->component)
        return a->component < b->component ? -1 : 1;
    return a->heir != b->heir ? (a->heir < b->heir ? -1 : 1) : a->merges - b->merges;
}

static void add_move(struct moves *moves, struct move move) {
    move.gain = isnan(move.gain) ? -INFINITY : move.gain;
    move.promising |= move.gain > 0;
    moves->promising += move.promising;
    moves->list[moves->count++] = move;
}

/* ---- Splits ---- */

radial_status piece_moments(struct search *s, const struct pieces *pieces, size_t i,
                            struct moments *out, size_t j) {
    size_t first = i > 0 ? pieces->ends[i - 1] : 0;
    return subsample_moments(s->job->fit.ctx, &s->sample, pieces->rows + first,
                             pieces->ends[i] - first, out, j);
}

/* Lists the rows that component j owns, in the order that cuts will change. */
static size_t take_rows(const struct partition *t, size_t j, struct pieces *pieces) {
    size_t count = t->firsts[j + 1] - t->firsts[j];
    memcpy(pieces->rows, t->rows + t->firsts[j], count * sizeof *t->rows);
    return count;
}

/* Keeps those pieces of the background's rows that are likelier as components. */
static radial_status keep_births(struct search *s, const struct em *em, struct moments *m,
                                 struct move *move) {
    struct pieces *p = &move->pieces;
    double level = log(em->background.share) + background_log_density(&em->background, m->d);
    size_t kept = 0;
    for (size_t i = 0, first = 0, filled = 0, count = 0; i < p->count; i++, first += count) {
        count = p->ends[i] - first;
        TRY(subsample_moments(s->job->fit.ctx, &s->sample, p->rows + first, count, m, 0));
        double gain = prior_evidence(&em->prior, m, 0) - m->counts[0] * level;
        if (gain > 0 && m->counts[0] >= fewest_rows(em)) {
            memmove(p->rows + filled, p->rows + first, count * sizeof *p->rows);
            p->ends[kept++] = filled += count;
            move->gain += gain;
        }
    }
    p->count = kept;
    return RADIAL_OK;
}

/* The background is split as component k, and stays. */
static radial_status propose_births(struct search *s, const struct candidate *c, struct moments *m,
                                    struct move move, struct moves *out) {
    size_t count = take_rows(&c->partition, move.component, &move.pieces);
    if (count == 0)
        return RADIAL_OK;

    move.pieces.ends[move.pieces.count++] = count;
    TRY(keep_births(s, &c->em, m, &move));
    if (move.pieces.count == 0) {
        TRY(cut_into_pieces(s->job->fit.ctx, &s->sample, count, MOST_DEPTH, &move.pieces));
        TRY(keep_births(s, &c->em, m, &move));
    }
    if (move.pieces.count > 0)
        add_move(out, move);
    return RADIAL_OK;
}

radial_status propose_splits(struct search *s, const struct candidate *c, struct moves *out) {
    radial_context *ctx = s->job->fit.ctx;
    const struct em *em = &c->em;
    size_t rows = s->sample.view.rows;
    size_t *memory = pool_raw(ctx, &ctx->scratch, 2 * rows, sizeof *memory);
    *out = (struct moves){SCRATCH(ctx, struct move, candidate_size(c) + 1)};
    size_t depth = min_size(MOST_DEPTH, 3 + (size_t)log2((double)s->most));
    s->misfit = false;
    struct moments m; /* a piece, and all so far */
    TRY(moments_new(ctx, 2, em->model.d, em->model.diagonal, &m));
    for (size_t j = 0; j < candidate_size(c) && !s->job->fit.stopped; j++) {
        size_t first = c->partition.firsts[j];
        struct move move = {.component = j, .pieces = {memory + first, memory + rows + first}};
        TRY(cut_into_pieces(ctx, &s->sample, take_rows(&c->partition, j, &move.pieces), depth,
                            &move.pieces));
        TRY(fit_poll(&s->job->fit));
        if (move.pieces.count < 2)
            continue;
        for (size_t i = 0; i < move.pieces.count; i++) {
            TRY(piece_moments(s, &move.pieces, i, &m, 0));
            move.gain += prior_evidence(&em->prior, &m, 0);
            (i == 0 ? moments_copy : moments_join)(&m, 1, &m, 0);
        }
        move.gain -= prior_evidence(&em->prior, &m, 1);
        move.promising = move.pieces.promising;
        s->misfit |= move.pieces.misfit;
        add_move(out, move);
    }
    size_t first = c->partition.firsts[em->model.k];
    struct move births = {.component = em->model.k,
                          .pieces = {memory + first, memory + rows + first}};
    TRY(propose_births(s, c, &m, births, out));
    qsort(out->list, out->count, sizeof *out->list, compare_moves);
    return RADIAL_OK;
}

radial_status apply_splits(struct search *s, const struct candidate *parent,
                           const struct move *moves, size_t count, struct candidate **out) {
    size_t k = candidate_size(parent);
    for (size_t i = 0; i < count; i++)
        k += moves[i].pieces.count - (moves[i].component < candidate_size(parent));
    TRY(candidate_new(s, parent, k, out));
    struct moments *m = &(*out)->em.moments;
    for (const struct move *move = moves; move < moves + count; move++)
        for (size_t i = 0; i < move->pieces.count; i++)
            TRY(piece_moments(s, &move->pieces, i, m,
                              i == 0 && move->component < candidate_size(parent) ? move->component
                                                                                 : m->k++));
    return RADIAL_OK;
}

/* ---- Removals ---- */

/* Leaves each of the component's rows to its rival. With heavy tails this costs far less than a
 * merger would seem to. */
static struct move dissolution(const struct search *s, const struct candidate *c, size_t j,
                               const struct adjacency *closest) {
    const struct partition *t = &c->partition;
    double gain = c->em.costs[j] + c->em.moments.counts[j];
    for (size_t i = t->firsts[j]; i < t->firsts[j + 1]; i++)
        gain -= s->sample.weights[t->rows[i]] * t->assignments[t->rows[i]].margin;
    return (struct move){
        gain + (isfinite(closest->penalty) ? criterion_merge_gain(s->criterion, closest) : 0),
        .component = j, .heir = closest->sides[closest->sides[0] == j]};
}

radial_status propose_removals(struct search *s, const struct candidate *c, struct moves *out) {
    radial_context *ctx = s->job->fit.ctx;
    const struct partition *t = &c->partition;
    const struct prior *prior = &c->em.prior;
    const struct moments *m = &c->em.moments;
    *out = (struct moves){SCRATCH(ctx, struct move, t->adjacency_count + m->k)};
    double *evidence = SCRATCH(ctx, double, m->k);
    const struct adjacency **closest = SCRATCH(ctx, const struct adjacency *, m->k);
    struct moments both;
    TRY(moments_new(ctx, 1, m->d, m->diagonal, &both));
    for (const struct adjacency *b = t->adjacencies; b < t->adjacencies + t->adjacency_count; b++)
        for (const size_t *j = b->sides; j < b->sides + 2; j++)
            closest[*j] = !closest[*j] || b->entropy > closest[*j]->entropy ? b : closest[*j];
    for (size_t j = 0; j < m->k && m->k > 1; j++) {
        TRY(check_cancelled(ctx));
        evidence[j] = prior_evidence(prior, m, j);
        add_move(out, dissolution(s, c, j, closest[j]));
    }
    for (const struct adjacency *b = t->adjacencies; b < t->adjacencies + t->adjacency_count; b++) {
        TRY(check_cancelled(ctx));
        moments_copy(&both, 0, m, b->sides[0]);
        moments_join(&both, 0, m, b->sides[1]);
        double gain =
            prior_evidence(prior, &both, 0) - evidence[b->sides[0]] - evidence[b->sides[1]];
        add_move(out, (struct move){gain + criterion_merge_gain(s->criterion, b),
                                    .component = b->sides[0], .heir = b->sides[1], .merges = true});
    }
    qsort(out->list, out->count, sizeof *out->list, compare_moves);
    return RADIAL_OK;
}

radial_status apply_removals(struct search *s, const struct candidate *parent,
                             const struct move *moves, size_t count, size_t least,
                             struct candidate **out) {
    size_t k = candidate_size(parent);
    enum role { UNTOUCHED, HEIR, CHANGED } *roles = SCRATCH(s->job->fit.ctx, enum role, k);
    TRY(candidate_new(s, parent, k, out));
    struct moments *m = &(*out)->em.moments;
    for (const struct move *move = moves; move < moves + count && k > least; move++) {
        if (roles[move->component] != UNTOUCHED ||
            roles[move->heir] > (move->merges ? UNTOUCHED : HEIR))
            continue;
        if (move->merges)
            moments_join(m, move->heir, m, move->component);
        else
            moments_recount(m, move->heir, m->counts[move->heir] + m->counts[move->component]);
        m->counts[move->component] = -1;
        roles[move->component] = CHANGED;
        roles[move->heir] = move->merges ? CHANGED : HEIR;
        k--;
    }
    return RADIAL_OK;
}

/* ---- A background ---- */

/* The mean of ln(weight density) over the component's own rows. */
static double typical_log_density(const struct components *c, size_t j, double *work) {
    memcpy(work, covariance_of(c, j), covariance_size(c) * sizeof *work);
    return log(c->weights[j]) - (factorise_like(c, work) + (double)c->d * log(2 * M_PI * M_E)) / 2;
}

radial_status propose_background(struct search *s, const struct candidate *parent,
                                 struct candidate **out, bool *needed) {
    const struct em *em = &parent->em;
    const struct components *model = &em->model;
    double *work = SCRATCH(s->job->fit.ctx, double, covariance_size(model));
    TRY(candidate_new(s, parent, model->k, out));
    double sparse = background_log_density(&em->background, model->d) - SPARSE;
    double share = 0;
    size_t heaviest = argmax(model->weights, model->k, 1);
    for (size_t j = 0; j < model->k; j++)
        *needed |= j != heaviest && em->moments.counts[j] < fewest_rows(em);
    for (size_t j = 0; j < model->k; j++) {
        if (j == heaviest || !(*needed ? em->moments.counts[j] < fewest_rows(em)
                                       : typical_log_density(model, j, work) < sparse))
            continue;
        share += model->weights[j];
        (*out)->em.moments.counts[j] = -1;
    }
    (*out)->em.background.share = fmin(em->background.share + share + FIRST_STRAYS, 0.5);
    (*out)->em.dof = fmax(em->dof, USUAL_DOF);
    bool tails = em->background.share == 0 && tails_matter(em->dof, model->d, em->view->weight);
    *out = share > 0 || tails ? *out : NULL;
    return RADIAL_OK;
}
