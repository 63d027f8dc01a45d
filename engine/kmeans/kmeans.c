#include "kmeans/kmeans.h"

#include "core/linalg.h"
#include "mixture/job.h"

#include <string.h>

/* The centres have settled when their step is small beside the spread of their own rows. */
static bool settled(const struct view *view, const struct centres *centres, double tolerance) {
    return tolerance > 0 && centres->moved <= tolerance * centres->error / view->weight;
}

radial_status kmeans(radial_context *ctx, const struct view *view, size_t iterations,
                     struct random *random, struct centres *centres) {
    TRY(seed_in_time(ctx, view, 0, random, centres));
    struct pool mark = ctx->scratch;
    struct ledger *ledger = ledger_new(ctx, view, centres->k);
    for (size_t i = 0;
         i < iterations && !centres->late && (i == 0 || !settled(view, centres, 1e-3)); i++)
        TRY(lloyd_step(ctx, view, ledger, centres));
    pool_rewind(&ctx->scratch, mark);
    return ctx->status;
}

radial_status components_of_centres(radial_context *ctx, const struct view *view, size_t k,
                                    const double *means, double error, struct components *out) {
    size_t d = view->inputs;
    *out =
        (struct components){k, d, .shared = true, .diagonal = true, .free_parameters = k * d + 1};
    TRY(components_allocate(ctx, &ctx->scratch, out));
    memcpy(out->means, means, k * d * sizeof *means);
    double spread = dot(k * d, means, means) / (double)(k * d); /* the view is centred */
    double variance = error / view->weight / (double)d;
    if (variance < 1e-26 * spread) /* only rounding: every row is a centre */
        variance = 1e-12 * spread;
    for (size_t j = 0; j < k; j++)
        out->weights[j] = 1 / (double)k;
    for (size_t a = 0; a < d; a++)
        out->covariances[a] = variance > 0 ? variance : 1;
    return RADIAL_OK;
}

enum { START_ITERATIONS = 10, USUAL_STARTS = 3, MANY_CENTRES = 64 };

/* The best of a few short runs on a sample. With many centres the runs differ too little to pay. */
static radial_status start(struct mixture_job *job, struct centres *best) {
    radial_context *ctx = job->fit.ctx;
    size_t starts = job->options.starts      ? job->options.starts
                    : best->k < MANY_CENTRES ? USUAL_STARTS
                                             : 1;
    struct view sample;
    struct centres run;
    TRY(seeding_sample(ctx, &job->view, best->k, job->options.fit.seed, &sample));
    TRY(centres_new(ctx, best->k, sample.inputs, NULL, &run));
    run.deadline = best->deadline;
    for (size_t i = 0; i < starts && (i == 0 || !job->fit.stopped); i++) {
        struct random random = random_stream(job->options.fit.seed, i);
        TRY(kmeans(ctx, &sample, starts > 1 ? START_ITERATIONS : 0, &random, &run));
        if (i == 0 || run.error < best->error) {
            struct centres other = *best;
            *best = run;
            run = other;
        }
        TRY(fit_poll(&job->fit));
    }
    best->error *= job->view.weight / sample.weight;
    return RADIAL_OK;
}

/* Moves the centres that have no rows to where the error is large. */
static radial_status revive(struct mixture_job *job, struct centres *centres, bool *revived) {
    radial_context *ctx = job->fit.ctx;
    size_t d = job->view.inputs;
    size_t live = 0;
    for (size_t j = 0; j < centres->k; j++)
        live += centres->weights[j] > 0;
    if (!(*revived = live < centres->k))
        return RADIAL_OK;
    struct pool mark = ctx->scratch;
    struct random random = random_stream(job->options.fit.seed, ~(uint64_t)job->fit.iterations);
    struct view sample;
    double *sorted = SCRATCH(ctx, double, (centres->k * d));
    TRY(seeding_sample(ctx, &job->view, centres->k, job->options.fit.seed, &sample));
    for (size_t j = 0, next = 0; j < centres->k; j++)
        if (centres->weights[j] > 0)
            memcpy(sorted + next++ * d, centres->means + j * d, d * sizeof *sorted);
    TRY(seed_centres(ctx, &sample, live, centres->k, &random, sorted));
    for (size_t j = 0; j < centres->k; j++)
        if (centres->weights[j] == 0)
            memcpy(centres->means + j * d, sorted + live++ * d, d * sizeof *sorted);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status fit_kmeans(struct mixture_job *job, struct components *out) {
    struct fit *fit = &job->fit;
    radial_context *ctx = fit->ctx;
    const struct view *view = &job->view;
    struct centres centres;
    TRY(centres_new(ctx, job->k, view->inputs, job->init.means, &centres));
    centres.deadline = fit_deadline(fit);
    centres.error = total_variance(job->profiles, view->inputs) * view->weight;
    if (!job->init.means)
        TRY(start(job, &centres));
    size_t iterations = fit_iterations(fit, 300);
    struct ledger *ledger = ledger_new(ctx, view, centres.k);
    while (fit->iterations < iterations && !fit->converged && !fit->stopped) {
        bool revived = false;
        TRY(lloyd_step(ctx, view, ledger, &centres));
        if (centres.late) {
            TRY(fit_poll(fit));
            break;
        }
        TRY(revive(job, &centres, &revived));
        fit->converged = !revived && settled(view, &centres, fit_tolerance(fit, 1e-4));
        TRY(fit_step(fit, centres.k, centres.error / view->weight));
    }
    if (fit->iterations == 0 && !centres.late) { /* only to measure the error */
        struct centres moved;
        TRY(centres_new(ctx, job->k, view->inputs, centres.means, &moved));
        moved.deadline = centres.deadline;
        moved.error = centres.error;
        TRY(lloyd_step(ctx, view, NULL, &moved));
        centres.error = moved.error;
    }
    return components_of_centres(ctx, view, centres.k, centres.means, centres.error, out);
}
