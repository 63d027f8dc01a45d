#include "mixture/select/candidate.h"

#define SETTLED 0.002 /* a gain in log-likelihood, for each row of a typical component */
#define EMPTY 0.5     /* rows */
#define NOISE_PER_PARAMETER 0.002
#define QUIET_PARAMETERS 500.0 /* a smaller model is cheap enough to wait for */
#define FEWEST_ROWS 4.5
#define LEAST_CONTRAST 4.0 /* of the rows' typical density to that of a background */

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

double pass_work(const struct em *em) {
    double d = (double)em->model.d;
    double k = (double)em->model.k;
    double per_pair = 80 + (em->model.diagonal ? 2 * d : d * d / 2);
    return (double)em->view->rows * (k * per_pair * (em->view->has_missing ? 4 : 1) +
                                     (em->moments.diagonal ? 0 : d * d)) +
           (em->moments.diagonal ? 0 : 8 * k * d * d * d);
}

/* A background that is nearly as dense as the clusters is a flat cluster in disguise. */
static bool background_is_dense(const struct em *em) {
    double share = em->background.share;
    if (share == 0)
        return false;
    double level = log(share) + background_log_density(&em->background, em->model.d);
    return em->moments.log_likelihood / em->view->weight - level < log(LEAST_CONTRAST);
}

static radial_status run_em(struct search *s, struct candidate *c, size_t passes) {
    struct fit *fit = &s->job->fit;
    struct em *em = &c->em;
    passes = s->work < WORK_BUDGET ? passes : min_size(passes, FEWEST_PASSES);
    c->score = NAN;
    for (size_t pass = 0; pass < passes && (pass == 0 || !fit->stopped); pass++) {
        double before = c->score;
        drop_empty(em, s->least);
        TRY(em_maximise(fit->ctx, em, pass == 0 || pass % 8 == 2));
        TRY(em_expect(fit->ctx, em, c->partition.assignments));
        TRY(fit_poll(fit));
        s->work += pass_work(em);
        c->score = s->criterion->score(s->criterion, em);
        if (fabs(c->score - before) <
            SETTLED * em->view->weight / (double)em->model.k + score_noise(em))
            break;
    }
    return RADIAL_OK;
}

static radial_status penalise_borders(struct search *s, struct candidate *c) {
    radial_context *ctx = s->job->fit.ctx;
    struct partition *t = &c->partition;
    TRY(partition_map(ctx, &c->pool, &s->sample, candidate_size(c), t));
    if (s->criterion->penalise && s->least < s->most)
        TRY(s->criterion->penalise(ctx, &s->sample, &c->em.model, t));
    for (size_t i = 0; i < t->border_count; i++)
        c->score -= t->borders[i].penalty;
    return RADIAL_OK;
}

radial_status candidate_fit(struct search *s, struct candidate *c, size_t passes) {
    TRY(run_em(s, c, passes));
    TRY(penalise_borders(s, c));
    if (!c->em.view->has_missing && background_is_dense(&c->em))
        c->score = -INFINITY;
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
