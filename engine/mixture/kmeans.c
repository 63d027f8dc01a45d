/* The method "kmeans", which lowers the sum over the rows of w |x - the nearest centre|^2. */
#include "mixture/kmeans.h"

#include <string.h>

#define USUAL_TOLERANCE 1e-4 /* this and the next are scikit-learn's */
enum { USUAL_ITERATIONS = 300, START_ITERATIONS = 10, USUAL_STARTS = 3, MANY_CENTRES = 64 };

#define DOMINANT_VARIANCE 0.99 /* of the total: the other inputs then hardly move a distance */

radial_status finish_centres(struct mixture_job *job, size_t k, const double *means, double error,
                             struct components *out) {
    size_t d = job->view.inputs;
    double total = total_variance(job->profiles, d);
    size_t varying = 0;
    for (size_t a = 0; a < d; a++)
        varying += profile_varies(&job->profiles[a]);
    for (size_t a = 0; a < d && job->options.fit.scale < 0; a++) {
        const char *name = job->view.features[a].column->name;
        double variance = job->profiles[a].variance;
        if (variance > DOMINANT_VARIANCE * total && varying > 1)
            fit_note(&job->fit, "column_dominates", name,
                     "column '%.100s' has over 99%% of the variance, so the others hardly count: "
                     "leave it out, or give scale = true",
                     name);
    }
    return components_of_centres(job->fit.ctx, &job->view, k, means, error, out);
}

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
    size_t iterations = fit_iterations(fit, USUAL_ITERATIONS);
    struct row_bounds *bounds = row_bounds_new(ctx, view, centres.k);
    while (fit->iterations < iterations && !fit->converged && !fit->stopped) {
        bool revived = false;
        TRY(lloyd_step(ctx, view, bounds, &centres));
        if (centres.late) {
            TRY(fit_poll(fit));
            break;
        }
        TRY(revive(job, &centres, &revived));
        fit->converged =
            !revived && centres_settled(view, &centres, fit_tolerance(fit, USUAL_TOLERANCE));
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
    return finish_centres(job, centres.k, centres.means, centres.error, out);
}
