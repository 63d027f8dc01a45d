#include "mixture/select/candidate.h"

#include "mixture/select/overlap.h"

#define SETTLED 0.002 /* a gain in log-likelihood, for each row of a typical component */
#define EMPTY 0.5     /* rows */

radial_status candidate_new(struct search *s, const struct candidate *parent, size_t k,
                            struct candidate **out) {
    radial_context *ctx = s->job->fit.ctx;
    struct candidate *c = s->slots;
    while (c == parent || c == s->best)
        c++;
    pool_rewind(&c->pool, (struct pool){0});
    c->em = parent ? parent->em : s->settings;
    c->territory.claims = pool_raw(ctx, &c->pool, s->sample.view.rows, sizeof(struct claim));
    TRY(em_allocate(ctx, &c->pool, &c->em, k));
    c->em.moments.k = parent ? min_size(k, candidate_size(parent)) : k;
    for (size_t j = 0; parent && j < candidate_size(c); j++)
        moments_copy(&c->em.moments, j, &parent->em.moments, j);
    *out = c;
    return RADIAL_OK;
}

bool search_is_over(const struct search *s) {
    const struct fit *fit = &s->job->fit;
    return fit->stopped || (s->step_limit > 0 && fit->iterations + 1 >= s->step_limit);
}

/* Removed components have a negative count, and go even where empty ones have to stay. */
static void drop_empty(struct moments *m, size_t least) {
    for (size_t round = 0; round < 2; round++)
        for (size_t j = m->k; j-- > 0;)
            if (round == 0 ? m->counts[j] < 0 : m->counts[j] < EMPTY && m->k > least)
                moments_copy(m, j, m, --m->k);
}

static double pass_work(const struct em *em) {
    double d = (double)em->model.d;
    double k = (double)em->model.k;
    double per_pair = 80 + (em->model.diagonal ? 2 * d : d * d / 2);
    return (double)em->view->rows * (k * per_pair * (em->view->has_missing ? 4 : 1) +
                                     (em->moments.diagonal ? 0 : d * d)) +
           (em->moments.diagonal ? 0 : 8 * k * d * d * d);
}

static double penalised_likelihood(const struct search *s, const struct em *em) {
    const struct criterion *criterion = s->criterion;
    double cost = em->prior.shared_cost;
    for (size_t j = 0; j < em->model.k; j++)
        cost += em->costs[j];
    if (!criterion->seeks_clusters)
        cost = criterion_cost(criterion, em->model.free_parameters, em->view->weight);
    return em->moments.log_likelihood - criterion->per_entropy * em->moments.entropy - cost;
}

static radial_status run_em(struct search *s, struct candidate *c, size_t passes) {
    struct fit *fit = &s->job->fit;
    struct em *em = &c->em;
    c->score = NAN;
    for (size_t pass = 0; pass < passes && (pass == 0 || !fit->stopped); pass++) {
        double before = c->score;
        drop_empty(&em->moments, s->least);
        TRY(em_maximise(fit->ctx, em, pass == 0 || pass % 8 == 2));
        TRY(em_expect(fit->ctx, em, c->territory.claims));
        TRY(fit_poll(fit));
        s->work += pass_work(em);
        c->score = penalised_likelihood(s, em);
        if (fabs(c->score - before) < SETTLED * em->view->weight / (double)em->model.k)
            break;
    }
    return RADIAL_OK;
}

static radial_status charge_borders(struct search *s, struct candidate *c) {
    radial_context *ctx = s->job->fit.ctx;
    struct territory *t = &c->territory;
    TRY(territory_map(ctx, &c->pool, &s->sample, candidate_size(c), t));
    if (s->criterion->seeks_clusters && s->least < s->most)
        TRY(charge_overlaps(ctx, &s->sample, &c->em.model, t));
    for (struct border *b = t->borders; b < t->borders + t->border_count; b++) {
        c->score -= b->charge;
        b->charge += s->criterion->per_entropy * b->entropy;
    }
    return RADIAL_OK;
}

radial_status candidate_fit(struct search *s, struct candidate *c, size_t passes) {
    TRY(run_em(s, c, passes));
    TRY(charge_borders(s, c));
    size_t k = candidate_size(c);
    if (k < s->least || k > s->most)
        return RADIAL_OK;
    struct record *record = &s->records[k];
    if (isfinite(c->score) && (!record->covariance || c->score > record->score))
        *record = (struct record){c->score, shape_of(&c->em.model)->name};
    if (!s->best || c->score > s->best->score)
        s->best = c;
    if (s->step_limit == 0 || search_is_over(s))
        return RADIAL_OK;
    const struct em *best = &s->best->em;
    return fit_step(&s->job->fit, candidate_size(s->best),
                    best->moments.log_likelihood / best->view->weight + s->job->log_jacobian);
}
