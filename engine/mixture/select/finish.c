#include "mixture/select/finish.h"

#include "core/argmax.h"

#include <string.h>

void note_floors(struct mixture_job *job, const struct components *c, const double *floors) {
    size_t reached = 0;
    size_t first = 0;
    for (size_t a = c->d; a-- > 0;)
        for (size_t j = 0; j < c->k; j++)
            if (covariance_entry(c, j, a, a) < 2 * floors[a] &&
                job->profiles[a].variance > 4 * floors[a]) {
                reached++;
                first = a;
                break;
            }
    if (reached > 0)
        fit_note(&job->fit, "variance_floor", NULL,
                 "some cluster hardly varies in %zu column%s '%.100s'; its variance was raised to "
                 "a floor",
                 reached, reached == 1 ? "," : "s, such as",
                 job->view.features[first].column->name);
}

radial_status restore_rows(struct search *s, struct em *em) {
    radial_context *ctx = s->job->fit.ctx;
    const struct conditioning *c = s->sample.conditioning;
    const struct partition *t = &s->best->partition;
    size_t d = em->model.d;
    double share = c ? c->atoms[argmax(c->atoms, d, 1)] : 0;
    if (!c || (share == 0 && !c->reshaped))
        return RADIAL_OK;
    size_t rows = s->sample.view.rows;
    s->sample = (struct subsample){.floors = c->final_floors, .unsorted = s->sample.unsorted};
    TRY(subsample_draw(ctx, &s->view, rows, 1, s->job->options.fit.seed, &s->sample));
    for (size_t j = 0; j < em->model.k; j++)
        if (t->firsts[j + 1] > t->firsts[j])
            TRY(subsample_moments(ctx, &s->sample, t->rows + t->firsts[j],
                                  t->firsts[j + 1] - t->firsts[j], &em->moments, j));
    for (size_t a = 0; a < d; a++) {
        double squares = 0;
        for (size_t j = 0; j < em->model.k; j++)
            squares += *squares_of(&em->moments, j, a);
        if (c->atoms[a] > RARE_ATOM)
            c->final_floors[a] =
                fmax(c->final_floors[a], ATOM_FLOOR * squares / s->sample.view.weight);
    }
    em->view = &s->sample.view;
    em->floors = em->background.floors = c->final_floors;
    em->prior.profiles = em->background.profiles = s->job->profiles;
    em->dof = 0;
    em->background.share = fmax(em->background.share, fmin(share, RARE_ATOM));
    return em_maximise(ctx, em, true);
}

/* Gives the moments the rows' own weights, where the search had tempered ones. A cluster in which
 * one row outweighs the rest leans on its tempered moments, as on a few more rows. */
static radial_status restore_weights(struct mixture_job *job, struct em *em) {
    radial_context *ctx = job->fit.ctx;
    struct moments *m = &em->moments;
    struct moments own;
    TRY(moments_new(ctx, m->k, m->d, m->diagonal, &own));
    TRY(expect(ctx, &job->view, &em->model, (struct expect_options){.background = &em->background},
               &own));
    for (size_t j = 0; j < m->k; j++) {
        moments_recount(m, j, TEMPERED_ROWS);
        moments_join(m, j, &own, j);
        moments_recount(m, j, own.counts[j] * em->view->weight / job->view.weight);
    }
    em->view = &job->view;
    em->local = false;
    return RADIAL_OK;
}

radial_status last_step(struct mixture_job *job, bool tempered, struct em *em) {
    radial_context *ctx = job->fit.ctx;
    struct moments *m = &em->moments;
    bool afresh = em->dof > 0 && !job->fit.stopped;
    if (afresh)
        TRY(expect(ctx, em->view, &em->model,
                   (struct expect_options){&em->dof, em->floors, .costs = em->costs,
                                           .plain_moments = true, .background = &em->background,
                                           .local = em->local},
                   m));
    for (size_t j = 0; j < m->k; j++)
        for (size_t a = 0; a < m->d; a++) {
            double floor = m->counts[j] * em->floors[a];
            double *squares = squares_of(m, j, a);
            *squares -= afresh ? 0 : floor;
            *squares =
                isnan(job->options.ridge) ? fmax(*squares + 1e-4 * floor, floor) : *squares + floor;
        }
    if (tempered && !job->fit.stopped)
        TRY(restore_weights(job, em));
    em->prior.tight = false;
    TRY(em_maximise(ctx, em, false));
    if (isnan(job->options.ridge))
        note_floors(job, &em->model, em->floors);
    return RADIAL_OK;
}

radial_status add_background(struct mixture_job *job, struct em *em) {
    radial_context *ctx = job->fit.ctx;
    const struct components *c = &em->model;
    double share = em->background.share;
    if (share * job->view.weight < 0.5)
        return RADIAL_OK;
    struct components all = {c->k + 1,
                             c->d,
                             .diagonal = c->diagonal,
                             .free_parameters = c->free_parameters + 1,
                             .background = true,
                             .clusters = SCRATCH(ctx, size_t, c->k + 1)};
    TRY(components_allocate(ctx, &ctx->scratch, &all));
    memcpy(all.means, c->means, c->k * c->d * sizeof *c->means);
    for (size_t j = 0; j < c->k; j++) {
        all.weights[j] = c->weights[j] * (1 - share);
        all.clusters[j] = c->clusters ? c->clusters[j] : j;
        memcpy(covariance_of(&all, j), covariance_of(c, j), covariance_size(c) * sizeof(double));
    }
    all.weights[c->k] = share;
    for (size_t a = 0; a < c->d; a++) {
        double range = job->profiles[a].max - job->profiles[a].min;
        all.means[c->k * c->d + a] = job->profiles[a].min + range / 2;
        covariance_of(&all, c->k)[c->diagonal ? a : a * c->d + a] =
            range * range / 12 + em->floors[a];
    }
    em->model = all;
    return RADIAL_OK;
}

radial_status take_all_rows(struct search *s, struct em *em) {
    radial_context *ctx = s->job->fit.ctx;
    struct subsample *all = &s->sample;
    double deadline = fit_deadline(&s->job->fit);
    double passes = FINAL_PASSES * pass_work(s, em) * (double)s->view.rows / (double)em->view->rows;
    if (deadline > 0 && s->best && s->sample.view.rows < s->view.rows &&
        radial_clock() + passes / WORK_BUDGET > deadline) {
        fit_note(&s->job->fit, "time_limit", NULL,
                 "the time limit left no time for more than a sample of the rows");
        return RADIAL_OK;
    }
    em->view = &s->view;
    em->local = em->model.k >= FEWEST_SORTED &&
                s->view.rows * s->view.inputs <= MOST_SORTED_CELLS && !s->view.has_missing;
    if (!em->local)
        return RADIAL_OK;
    if (all->view.rows < s->view.rows || all->unsorted) {
        all = SCRATCH(ctx, struct subsample, 1);
        TRY(ctx->status);
        TRY(subsample_draw(ctx, &s->view, s->view.rows, 1, 0, all));
    }
    em->view = &all->view;
    return RADIAL_OK;
}
