#include "mixture/select/candidate.h"

radial_status candidate_new(struct search *s, const struct candidate *parent, size_t k,
                            struct candidate **out) {
    radial_context *ctx = s->job->fit.ctx;
    struct candidate *c = s->slots;
    while (c == parent || c == s->best || c == s->kept)
        c++;
    pool_rewind(&c->pool, (struct pool){0});
    c->em = parent ? parent->em : s->settings;
    c->partition.assignments =
        pool_raw(ctx, &c->pool, s->sample.view.rows, sizeof(struct assignment));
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

double score_noise(const struct em *em) {
    return NOISE_PER_PARAMETER * fmax((double)em->model.free_parameters - QUIET_PARAMETERS, 0);
}

double fewest_rows(const struct em *em) {
    return fmin(FEWEST_ROWS, em->view->weight / (double)em->moments.k / 4);
}

/* Removed components have a negative count, and go even where empty ones have to stay. */
static void drop_empty(struct em *em, size_t least) {
    struct moments *m = &em->moments;
    double empty = em->background.share > 0 ? fmax(fewest_rows(em), EMPTY) : EMPTY;
    for (size_t round = 0; round < 2; round++)
        for (size_t j = m->k; j-- > 0;)
            if (round == 0 ? m->counts[j] < 0 : m->counts[j] < empty && m->k > least)
                moments_copy(m, j, m, --m->k);
}

/* Each row factorises a matrix over its missing cells, for each component. */
double missing_cost(const struct search *s) {
    double cells = 0;
    for (size_t a = 0; a < s->view.inputs && s->settings.prior.shape->may_be_full; a++)
        cells += (double)s->job->profiles[a].missing / (double)s->view.rows;
    return 1 + cells * cells / (COSTLY_MISSING * COSTLY_MISSING);
}

double pass_work(const struct search *s, const struct em *em) {
    double d = (double)em->model.d;
    double k = (double)em->model.k;
    double per_pair = 80 + (em->model.diagonal ? 2 * d : d * d / 2);
    return (double)em->view->rows *
               (k * per_pair * (em->view->has_missing ? 4 * missing_cost(s) : 1) +
                (em->moments.diagonal ? 0 : d * d)) +
           (em->moments.diagonal ? 0 : 8 * k * d * d * d);
}

static radial_status refit(struct search *s, struct candidate *c, size_t passes) {
    struct fit *fit = &s->job->fit;
    struct em *em = &c->em;
    double allowance = s->work < WORK_BUDGET ? s->work + CANDIDATE_BUDGET : 0;
    c->score = NAN;
    for (size_t pass = 0; pass < passes && (pass == 0 || !fit->stopped); pass++) {
        double before = c->score;
        drop_empty(em, s->least);
        TRY(em_maximise(fit->ctx, em, pass == 0 || pass % 8 == 2));
        c->dof = em->dof;
        TRY(em_expect(fit->ctx, em, c->partition.assignments));
        TRY(fit_poll(fit));
        s->work += pass_work(s, em);
        c->score = s->criterion->score(s->criterion, em);
        double slight = SETTLED * em->view->weight / (double)em->model.k + score_noise(em);
        if (fabs(c->score - before) < slight || (pass + 1 >= FEWEST_PASSES && s->work > allowance))
            break;
    }
    TRY(partition_map(fit->ctx, &c->pool, &s->sample, candidate_size(c), &c->partition));
    if (s->least == s->most) /* a given k is not to be argued with */
        return RADIAL_OK;
    return criterion_penalise(fit->ctx, s->criterion, &s->sample, &em->model, &c->partition,
                              &c->score);
}

static radial_status accept_if_best(struct search *s, struct candidate *c) {
    size_t k = candidate_size(c);
    if (k < s->least || k > s->most)
        return RADIAL_OK;
    struct record *record = s->records ? &s->records[k] : NULL;
    if (record && isfinite(c->score) && (!record->covariance || c->score > record->score))
        *record = (struct record){c->score, shape_of(&c->em.model)->name};
    if (!s->best || c->score > s->best->score)
        s->best = c;
    if (s->step_limit == 0 || search_is_over(s))
        return RADIAL_OK;
    const struct em *best = &s->best->em;
    return fit_step(&s->job->fit, candidate_size(s->best),
                    best->moments.log_likelihood / best->view->weight + s->job->log_jacobian);
}

radial_status candidate_try(struct search *s, struct candidate *c, size_t passes) {
    TRY(refit(s, c, passes));
    return accept_if_best(s, c);
}
