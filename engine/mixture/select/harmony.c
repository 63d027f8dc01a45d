/* The methods "harmony" and "em": a search on a sample or a given start, then EM on all rows. */
#include "data/copies.h"
#include "mixture/em/student.h"
#include "mixture/select/search.h"

/* Tolerances are gains in the mean log-likelihood that are still to come. */
#define PLAIN_TOLERANCE 2.5e-8 /* times k squared: among many, some pair is always creeping */
#define LOOSEST_TOLERANCE 1e-3
#define SHRUNK_TOLERANCE 1e-4
enum { PLAIN_ITERATIONS = 1000, SHRUNK_ITERATIONS = 100 };

/* With a fixed k and so few distinct rows for each component, those rows are the clusters. */
enum { FEW_DISTINCT = 4 };

static double mean_likelihood(const struct mixture_job *job, const struct em *em) {
    return em->moments.log_likelihood / em->view->weight + job->log_jacobian;
}

static radial_status measure(radial_context *ctx, struct em *em) {
    return expect(ctx, em->view, &em->model, (struct expect_options){.no_moments = true},
                  &em->moments);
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

static void note_floors(struct mixture_job *job, const struct components *c, const double *floors) {
    size_t reached = 0;
    size_t first = 0;
    for (size_t a = c->d; a-- > 0;)
        for (size_t j = 0; j < c->k; j++)
            if (covariance_entry(c, j, a, a) < 2 * floors[a]) {
                reached++;
                first = a;
                break;
            }
    if (reached > 0)
        fit_note(&job->fit, "variance_floor", NULL,
                 "a variance reached its floor in %zu column%s '%.100s'", reached,
                 reached == 1 ? "," : "s, such as", job->view.features[first].column->name);
}

/* ---- The search ---- */

/* The floors against false clusters, unless the user has given a ridge. */
static radial_status choose_floors(struct mixture_job *job, const double **out) {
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
    TRY(REFUSE_OPTIONS(job, "start_k", "rate", "rival_rate", "prune", "clip", "schedule",
                       "safeguards"));
    TRY(criterion_choose(ctx, options->criterion, &s->criterion));
    TRY(shape_choose(ctx, options->covariance, job->view.inputs, shrunk, &shape));
    if (!shrunk && job->k && !options->criterion) /* only the likelihood is left to compare */
        TRY(criterion_choose(ctx, "bic", &s->criterion));
    if (!job->k)
        TRY(merge_copies(&job->fit, &job->view));
    s->job = job;
    s->settings =
        (struct em){&job->view, .shrunk = true, .dof = s->criterion->seeks_clusters ? USUAL_DOF : 0,
                    .prior = {shape, job->profiles, prior_first_choices(shape),
                              .tight = s->criterion->seeks_clusters}};
    s->least = max_size(job->k, 1);
    s->most = job->k ? job->k
                     : min_size(options->max_k ? options->max_k : RADIAL_MAX_SIZE, job->view.rows);
    return shrunk || !job->init.means ? choose_floors(job, &s->settings.floors) : RADIAL_OK;
}

/* Where it is the same measure on the same rows, the winner's score is that of the final model. */
static void report_candidates(const struct search *s, const struct em *final) {
    struct mixture_job *job = s->job;
    const struct criterion *criterion = s->criterion;
    double rows = s->record_rows;
    if (final && !criterion->seeks_clusters && rows == job->view.weight)
        s->records[final->model.k].score =
            final->moments.log_likelihood - criterion->per_entropy * final->moments.entropy -
            criterion_cost(criterion, final->model.free_parameters, rows);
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
    TRY(plain_em(job, s->settings.prior.shape, s->best ? s->best->em.model : job->init, true, &em));
    if (s->best)
        report_candidates(s, job->fit.iterations > 0 ? &em : NULL);
    *out = em.model;
    return job->fit.ctx->status;
}

/* ---- Harmony ---- */

/* The last M-step gives each cluster the plain mean and covariance of its rows: the tails and the
 * noise have only helped to say which rows those are. */
static radial_status conclude(struct mixture_job *job, struct em *em) {
    radial_context *ctx = job->fit.ctx;
    struct moments *m = &em->moments;
    bool afresh = em->dof > 0 && !job->fit.stopped;
    if (afresh)
        TRY(expect(ctx, em->view, &em->model,
                   (struct expect_options){&em->dof, em->floors, .costs = em->costs,
                                           .plain_moments = true},
                   m));
    for (size_t j = 0; j < m->k; j++)
        for (size_t a = 0; a < m->d; a++) {
            double floor = m->counts[j] * em->floors[a];
            double *squares = squares_of(m, j, a);
            *squares -= afresh ? 0 : floor;
            *squares =
                isnan(job->options.ridge) ? fmax(*squares + 1e-4 * floor, floor) : *squares + floor;
        }
    em->prior.tight = false;
    TRY(em_maximise(ctx, em, false));
    if (isnan(job->options.ridge))
        note_floors(job, &em->model, em->floors);
    return RADIAL_OK;
}

radial_status fit_harmony(struct mixture_job *job, struct components *out) {
    struct fit *fit = &job->fit;
    radial_context *ctx = fit->ctx;
    size_t limit = fit_iterations(fit, SIZE_MAX);
    struct search *s = NULL;
    TRY(search_new(job, true, &s));
    struct em em = s->settings;
    if (job->init.covariances && limit == 0) {
        *out = job->init;
        return RADIAL_OK;
    }
    if (job->init.means) {
        TRY(em_allocate(ctx, &ctx->scratch, &em, job->k));
        TRY(em_start(ctx, &em, &job->init));
        TRY(em_maximise(ctx, &em, true));
    } else {
        s->step_limit = max_size(limit, 1);
        TRY(search_run(s));
        em = s->best->em;
        em.dof = em.dof > 0 && tails_matter(em.dof, em.model.d, em.view->weight) ? em.dof : 0;
    }
    if (!fit->stopped) {
        size_t left = limit - min_size(limit, fit->iterations + 1);
        em.view = &job->view;
        TRY(em_expect(ctx, &em, NULL));
        TRY(iterate(job, &em, limit == SIZE_MAX ? SHRUNK_ITERATIONS : left,
                    fit_tolerance(fit, SHRUNK_TOLERANCE), true));
    }
    TRY(conclude(job, &em));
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
