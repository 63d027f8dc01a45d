/* The methods "harmony" and "em": a search on a sample or a given start, then EM on all rows. */
#include "data/copies.h"
#include "mixture/em/student.h"
#include "mixture/select/atoms.h"
#include "mixture/select/search.h"
#include "mixture/select/shapes.h"
#include "mixture/select/weights.h"

#include <string.h>

/* Tolerances are gains in the mean log-likelihood that are still to come. */
#define PLAIN_TOLERANCE 2.5e-8 /* times k squared: among many, some pair is always creeping */
#define LOOSEST_TOLERANCE 1e-3
#define SHRUNK_TOLERANCE 1e-4
enum { PLAIN_ITERATIONS = 1000, SHRUNK_ITERATIONS = 100 };

/* Pieces of a shape would go on sliding along it, to no purpose. */
enum { SHAPED_ITERATIONS = 2, FINAL_PASSES = 4 /* at the least, all told */ };
enum { FEWEST_SORTED = 40, MOST_SORTED_CELLS = 1 << 23 }; /* components; two copies take 128 MB */
enum { PIECES_EACH = 64 }; /* of a cluster, on average, where the clusters are limited */

#define ATOM_FLOOR 0.25 /* of the variance within the components */
#define TEMPERED_ROWS 4.0

/* With a fixed k and so few distinct rows for each component, those rows are the clusters. */
enum { FEW_DISTINCT = 4 };

static double mean_likelihood(const struct mixture_job *job, const struct em *em) {
    return em->moments.log_likelihood / em->view->weight + job->log_jacobian;
}

static radial_status measure(radial_context *ctx, struct em *em) {
    return expect(ctx, em->view, &em->model,
                  (struct expect_options){.no_moments = true, .local = em->local}, &em->moments);
}

/* Each iteration ends with the E-step, so that its score is that of its model. */
static radial_status iterate(struct mixture_job *job, struct em *em, size_t iterations,
                             double tolerance, bool counted) {
    struct fit *fit = &job->fit;
    struct trend trend = {mean_likelihood(job, em), NAN};
    bool settled = false;
    for (size_t i = 0; i < iterations && !settled && !fit->stopped; i++) {
        TRY(em_maximise(fit->ctx, em, i == 0));
        TRY(i + 1 == iterations && !em->shrunk ? measure(fit->ctx, em)
                                               : em_expect(fit->ctx, em, NULL));
        settled = trend_settles(&trend, mean_likelihood(job, em), tolerance);
        TRY(counted ? fit_step(fit, em->model.k, trend.value) : fit_poll(fit));
    }
    fit->converged = counted ? settled : fit->converged;
    return RADIAL_OK;
}

/* A column of a few values, such as a flag, is near its floor anyway. */
static void note_floors(struct mixture_job *job, const struct components *c, const double *floors) {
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

/* ---- The search ---- */

/* The floors against false clusters, unless the user has given a ridge. */
static radial_status choose_floors(struct mixture_job *job, double **out) {
    radial_context *ctx = job->fit.ctx;
    size_t distinct = SIZE_MAX;
    double *floors = SCRATCH(ctx, double, job->view.inputs);
    const double *plain = plain_floors(job);
    TRY(rounding_floors(ctx, &job->view, job->profiles, floors));
    if (job->k > 0)
        TRY(view_count_distinct(ctx, &job->view, FEW_DISTINCT * job->k + 1, &distinct));
    for (size_t a = 0; a < job->view.inputs; a++)
        if (!isnan(job->options.ridge) || distinct <= FEW_DISTINCT * job->k)
            floors[a] = fmax(plain[a], 1e-9 * floors[a]);
    *out = floors;
    return RADIAL_OK;
}

static radial_status search_new(struct mixture_job *job, bool shrunk, struct search **out) {
    radial_context *ctx = job->fit.ctx;
    const radial_mixture_options *options = &job->options;
    struct search *s = *out = SCRATCH(ctx, struct search, 1);
    const struct shape *shape = NULL;
    TRY(ctx->status);
    TRY(fit_enforce_limit(&job->fit));
    TRY(criterion_choose(ctx, options->criterion, &s->criterion));
    TRY(shape_choose(ctx, options->covariance, job->view.inputs, shrunk, &shape));
    if (!shrunk && job->k && !options->criterion) /* only the likelihood is left to compare */
        TRY(criterion_choose(ctx, "bic", &s->criterion));
    if (!job->k)
        TRY(merge_copies(&job->fit, &job->view));
    s->job = job;
    s->view = job->view;
    s->any_shape = shrunk && !job->plain && !job->init.means;
    s->settings = (struct em){&s->view, .shrunk = true, .dof = s->criterion->dof,
                              .prior = {shape, job->profiles, prior_first_choices(shape),
                                        .tight = !is_deviance(s->criterion)},
                              .background.profiles = job->profiles};
    if (shrunk && !job->init.means)
        TRY(temper_weights(&job->fit, &s->view));
    s->least = max_size(job->k, 1);
    s->most = job->k ? job->k
                     : min_size(options->max_k ? options->max_k : RADIAL_MAX_SIZE, job->view.rows);
    if (shrunk || !job->init.means)
        TRY(choose_floors(job, &s->sample.floors));
    s->settings.floors = s->settings.background.floors = s->sample.floors;
    return RADIAL_OK;
}

/* Where it is the same measure on the same rows, the winner's score is that of the final model. */
static void report_candidates(const struct search *s, const struct em *final) {
    struct mixture_job *job = s->job;
    const struct criterion *criterion = s->criterion;
    double rows = s->record_rows;
    if (final && is_deviance(criterion) && rows == job->view.weight)
        s->records[final->model.k].score = criterion->score(criterion, final);
    add_text(job->fit.report, "criterion", criterion->name);
    add_number(job->fit.report, "searched_rows", rows);
    for (size_t k = s->least; k <= s->most; k++) {
        if (!s->records[k].covariance)
            continue;
        struct branch candidate = add_record(job->fit.candidates, NULL);
        add_count(candidate, "k", k);
        add_number(
            candidate, "score",
            criterion_report(criterion, s->records[k].score + rows * job->log_jacobian, rows));
        add_text(candidate, "covariance", s->records[k].covariance);
    }
}

/* ---- Plain EM ---- */

static radial_status plain_em(struct mixture_job *job, const struct shape *shape,
                              struct components start, bool counted, struct em *em) {
    struct fit *fit = &job->fit;
    size_t iterations = counted ? fit_iterations(fit, PLAIN_ITERATIONS) : PLAIN_ITERATIONS;
    *em = (struct em){&job->view, plain_floors(job), .prior = {shape, job->profiles}};
    TRY(em_allocate(fit->ctx, &fit->ctx->scratch, em, start.k));
    if (start.covariances && (iterations == 0 || fit->stopped)) {
        em->model = start;
        return RADIAL_OK;
    }
    TRY(em_start(fit->ctx, em, &start));
    if (iterations == 0 || fit->stopped)
        return em_maximise(fit->ctx, em, false);
    double usual = fmin(PLAIN_TOLERANCE * (double)(start.k * start.k), LOOSEST_TOLERANCE);
    TRY(iterate(job, em, iterations, counted ? fit_tolerance(fit, usual) : usual, counted));
    if (isnan(job->options.ridge))
        note_floors(job, &em->model, em->floors);
    return RADIAL_OK;
}

radial_status em_polish(struct mixture_job *job, struct components *c) {
    struct em em;
    TRY(plain_em(job, shape_of(c), *c, false, &em));
    *c = em.model;
    return RADIAL_OK;
}

radial_status fit_em(struct mixture_job *job, struct components *out) {
    struct search *s = NULL;
    struct em em;
    TRY(search_new(job, false, &s));
    if (!job->init.means)
        TRY(search_run(s));
    if (s->rough.k > 0) {
        *out = s->rough;
        return RADIAL_OK;
    }
    TRY(plain_em(job, s->settings.prior.shape, s->best ? s->best->em.model : job->init, true, &em));
    if (s->best)
        report_candidates(s, job->fit.iterations > 0 ? &em : NULL);
    *out = em.model;
    return job->fit.ctx->status;
}

/* ---- Harmony ---- */

static bool is_shaped(const struct search *s) {
    return s->linkage.count < candidate_size(s->best);
}

/* `k` and `max_k` count clusters. Unless so many Gaussians are clearly right, this searches again
 * with room for more, and takes the result if it has shapes or strays. */
static radial_status search_beyond(struct search **bounded) {
    struct search *s = *bounded;
    radial_context *ctx = s->job->fit.ctx;
    size_t limit = s->job->k ? s->job->k : s->job->options.max_k;
    if (!s->any_shape || limit < 2 || search_is_over(s) ||
        (s->job->k ? search_is_clear(s) : 2 * candidate_size(s->best) < limit))
        return RADIAL_OK;
    struct search *wider = SCRATCH(ctx, struct search, 1);
    TRY(ctx->status);
    *wider = (struct search){s->job,
                             s->criterion,
                             s->view,
                             s->settings,
                             1,
                             min_size(min_size(PIECES_EACH * limit, RADIAL_MAX_SIZE), s->view.rows),
                             s->step_limit,
                             true,
                             .sample.floors = s->sample.floors};
    TRY(search_run(wider));
    if (wider->linkage.count < s->least && is_shaped(wider))
        TRY(link_best(wider, s->least));
    bool strays = wider->best->em.background.share > 0 && wider->linkage.count <= limit;
    if (s->job->fit.stopped || wider->linkage.count < s->least || !(is_shaped(wider) || strays))
        return RADIAL_OK;
    *bounded = wider;
    return limit_clusters(ctx, &wider->best->em.model, limit, 0, &wider->linkage);
}

/* The search took atoms for missing. Gives each component the moments of its rows as they are, and
 * a floor that keeps it from shrinking onto an atom. */
static radial_status restore_atoms(struct search *s, struct em *em) {
    radial_context *ctx = s->job->fit.ctx;
    const struct partition *t = &s->best->partition;
    size_t d = em->model.d;
    double share = 0;
    for (size_t a = 0; s->sample.atoms && a < d; a++)
        share = fmax(share, s->sample.atoms[a]);
    if (share == 0)
        return RADIAL_OK;
    struct subsample whole = {.floors = s->sample.floors};
    double *floors = pool_copy(ctx, &ctx->scratch, em->floors, d, sizeof *floors);
    TRY(subsample_draw(ctx, &s->view, s->sample.view.rows, 1, s->job->options.fit.seed, &whole));
    for (size_t j = 0; j < em->model.k; j++)
        if (t->firsts[j + 1] > t->firsts[j])
            TRY(subsample_moments(ctx, &whole, t->rows + t->firsts[j],
                                  t->firsts[j + 1] - t->firsts[j], &em->moments, j));
    for (size_t a = 0; a < d; a++) {
        double squares = 0;
        for (size_t j = 0; j < em->model.k; j++)
            squares += *squares_of(&em->moments, j, a);
        if (s->sample.atoms[a] > RARE_ATOM)
            floors[a] = fmax(floors[a], ATOM_FLOOR * squares / whole.view.weight);
    }
    em->floors = floors;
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

/* The last M-step gives each component the plain mean and covariance of its rows: the tails and the
 * noise have only helped to say which rows those are. */
static radial_status conclude(struct mixture_job *job, bool tempered, struct em *em) {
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

/* Adds the background to the model, as the Gaussian with the mean and variances of its box. */
static radial_status add_background(struct mixture_job *job, struct em *em) {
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

static radial_status search_or_start(struct search **search, size_t limit, struct em *em) {
    struct mixture_job *job = (*search)->job;
    radial_context *ctx = job->fit.ctx;
    *em = (*search)->settings;
    if (job->init.means) {
        TRY(em_allocate(ctx, &ctx->scratch, em, job->k));
        TRY(em_start(ctx, em, &job->init));
        return em_maximise(ctx, em, true);
    }
    (*search)->step_limit = max_size(limit, 1);
    TRY(search_run(*search));
    if (!(*search)->best)
        return RADIAL_OK;
    TRY(search_beyond(search));
    *em = (*search)->best->em;
    em->dof = em->dof > 0 && tails_matter(em->dof, em->model.d, em->view->weight) ? em->dof : 0;
    return restore_atoms(*search, em);
}

/* The search, on all the rows, has spent its budget. */
static bool is_costly(const struct search *s) {
    return s->work > WORK_BUDGET && s->sample.view.rows == s->view.rows;
}

/* Turns from the sample to all the rows, if there is time. With many components, it pays to sort
 * them in space as the sample's are. */
static radial_status take_all_rows(struct search *s, struct em *em) {
    radial_context *ctx = s->job->fit.ctx;
    struct subsample *all = &s->sample;
    double deadline = fit_deadline(&s->job->fit);
    double passes = FINAL_PASSES * pass_work(em) * (double)s->view.rows / (double)em->view->rows;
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
    if (all->view.rows < s->view.rows || all->view.has_missing) {
        all = SCRATCH(ctx, struct subsample, 1);
        TRY(ctx->status);
        TRY(subsample_draw(ctx, &s->view, s->view.rows, 1, 0, all));
    }
    em->view = &all->view;
    return RADIAL_OK;
}

radial_status fit_harmony(struct mixture_job *job, struct components *out) {
    struct fit *fit = &job->fit;
    radial_context *ctx = fit->ctx;
    size_t limit = fit_iterations(fit, SIZE_MAX);
    struct search *s = NULL;
    struct em em;
    TRY(search_new(job, true, &s));
    if (job->init.covariances && limit == 0) {
        *out = job->init;
        return RADIAL_OK;
    }
    TRY(search_or_start(&s, limit, &em));
    if (s->rough.k > 0) {
        *out = s->rough;
        return RADIAL_OK;
    }
    bool shaped = s->best && is_shaped(s);
    if (!fit->stopped) {
        size_t left = limit - min_size(limit, fit->iterations + 1);
        size_t usual = shaped || is_costly(s) ? SHAPED_ITERATIONS : SHRUNK_ITERATIONS;
        TRY(take_all_rows(s, &em));
        TRY(em_expect(ctx, &em, NULL));
        TRY(iterate(job, &em, limit == SIZE_MAX ? usual : left,
                    fit_tolerance(fit, SHRUNK_TOLERANCE + score_noise(&em) / em.view->weight),
                    true));
        fit->converged |= shaped && limit == SIZE_MAX;
    }
    TRY(conclude(job, s->view.weights != job->view.weights, &em));
    if (shaped && !job->k) /* a piece in a tail may have lost its rows in the last passes */
        TRY(limit_clusters(ctx, &em.model, SIZE_MAX, fewest_rows(&em) / em.view->weight,
                           &s->linkage));
    em.model.clusters = shaped ? s->linkage.clusters : NULL;
    TRY(add_background(job, &em));
    bool measured = !fit->stopped && limit > 0;
    if (measured) {
        TRY(measure(ctx, &em));
        TRY(fit_step(fit, em.model.k, mean_likelihood(job, &em)));
    }
    if (s->best)
        report_candidates(s, measured ? &em : NULL);
    *out = em.model;
    return ctx->status;
}
