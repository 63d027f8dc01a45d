/* The methods "harmony" and "em": a search on a sample or a given start, then EM on all rows. */
#include "data/duplicates.h"
#include "mixture/em/student.h"
#include "mixture/select/finish.h"
#include "mixture/select/search.h"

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
        bool exact = !em->moments.rounded; /* the moments that give the next model */
        TRY(em_maximise(fit->ctx, em, i == 0));
        /* After the search, two passes often suffice, and single precision would add two. */
        em->single = (i > 1 || !em->shrunk) && trend_is_steep(trend, tolerance, iterations - 1 - i);
        TRY(i + 1 == iterations && !em->shrunk ? measure(fit->ctx, em)
                                               : em_expect(fit->ctx, em, NULL));
        settled = trend_settles(&trend, mean_likelihood(job, em), tolerance) && exact &&
                  !em->moments.rounded;
        TRY(counted ? fit_step(fit, em->model.k, trend.value) : fit_poll(fit));
    }
    fit->converged = counted ? settled : fit->converged;
    return RADIAL_OK;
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
    if (options->fit.time_limit > 0) /* 0 asks for the quickest model that there is */
        TRY(fit_enforce_limit(&job->fit));
    TRY(criterion_choose(ctx, options->criterion, &s->criterion));
    TRY(shape_choose(ctx, options->covariance, job->view.inputs, shrunk, &shape));
    if (!shrunk && job->k && !options->criterion) /* only the likelihood is left to compare */
        TRY(criterion_choose(ctx, "bic", &s->criterion));
    if (!job->k)
        TRY(merge_duplicates(&job->fit, &job->view));
    s->job = job;
    s->view = job->view;
    s->any_shape = shrunk && !job->plain && !job->init.means;
    s->settings = (struct em){&s->view,
                              .shrunk = true,
                              .dof = s->criterion->dof,
                              .prior = {shape, job->profiles, prior_first_choices(shape),
                                        .tight = !is_deviance(s->criterion)},
                              .background.profiles = job->profiles,
                              .single = true};
    if (shrunk && !job->init.means)
        TRY(temper_weights(&job->fit, &s->view));
    s->least = max_size(job->k, 1);
    s->most = job->k ? job->k
                     : min_size(options->max_k ? options->max_k : RADIAL_MAX_SIZE, job->view.rows);
    if (shrunk || !job->init.means)
        TRY(choose_floors(job, &s->sample.floors));
    if (s->any_shape) {
        TRY(conditioning_new(job, s->sample.floors, &s->sample.conditioning));
        s->sample.floors = s->sample.conditioning->floors;
        s->settings.prior.profiles = s->settings.background.profiles =
            s->sample.conditioning->profiles;
    }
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
                             .sample = s->sample};
    wider->sample.unsorted = false;
    TRY(search_run(wider));
    if (!wider->best)
        return RADIAL_OK;
    if (wider->linkage.count < s->least && is_shaped(wider))
        TRY(link_best(wider, s->least));
    bool strays = wider->best->em.background.share > 0 && wider->linkage.count <= limit;
    if (s->job->fit.stopped || wider->linkage.count < s->least || !(is_shaped(wider) || strays))
        return RADIAL_OK;
    *bounded = wider;
    return limit_clusters(ctx, &wider->best->em.model, limit, 0, &wider->linkage);
}

static radial_status search_or_start(struct search **search, size_t limit, struct em *em) {
    struct mixture_job *job = (*search)->job;
    radial_context *ctx = job->fit.ctx;
    if (job->init.means) {
        *em = (*search)->settings;
        em->single = false;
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
    em->single = false;
    em->dof = em->dof > 0 && tails_matter(em->dof, em->model.d, em->view->weight) ? em->dof : 0;
    return RADIAL_OK;
}

/* The search, on all the rows, has spent its budget. */
static bool is_costly(const struct search *s) {
    return s->work > WORK_BUDGET && s->sample.view.rows == s->view.rows;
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
    bool brief =
        shaped || is_costly(s) || (s->sample.conditioning && s->sample.conditioning->reshaped);
    if (s->best)
        TRY(restore_rows(s, &em));
    if (!fit->stopped) {
        size_t left = limit - min_size(limit, fit->iterations + 1);
        size_t usual = brief ? BRIEF_ITERATIONS : SHRUNK_ITERATIONS;
        TRY(take_all_rows(s, &em));
        TRY(em_expect(ctx, &em, NULL));
        TRY(iterate(job, &em, limit == SIZE_MAX ? usual : left,
                    fit_tolerance(fit, SHRUNK_TOLERANCE + score_noise(&em) / em.view->weight),
                    true));
        fit->converged |= brief && limit == SIZE_MAX;
    }
    TRY(last_step(job, s->view.weights != job->view.weights, &em));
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
