/* Plain EM at a fixed K. */
#include "core/options.h"
#include "mixture/expect.h"
#include "mixture/fit.h"
#include "mixture/kmeans.h"

#include <string.h>

static void maximise(const struct moments *m, double weight, double ridge, struct components *c) {
    size_t size = covariance_size(c);
    memcpy(c->means, m->means, c->k * c->d * sizeof *c->means);
    for (size_t j = 0; j < c->k; j++) {
        c->weights[j] = m->counts[j] / weight;
        for (size_t i = 0; i < size; i++)
            covariance_of(c, j)[i] = m->scatters[j * size + i] / fmax(m->counts[j], 1e-300) +
                                     (c->diagonal || i % (c->d + 1) == 0 ? ridge : 0);
    }
}

radial_status fit_em(struct mixture_job *job, struct components *out) {
    struct fit *fit = &job->fit;
    radial_context *ctx = fit->ctx;
    size_t d = job->view.inputs;
    if (job->k == 0)
        return fail(ctx, RADIAL_INVALID, "method 'em' needs the option 'k'");
    struct centres centres;
    TRY(centres_new(ctx, job->k, d, job->init.means, &centres));
    if (!job->init.means) {
        struct view sample;
        struct random random = random_stream(job->options.fit.seed, 0);
        TRY(seeding_sample(ctx, &job->view, job->k, job->options.fit.seed, &sample));
        for (size_t a = 0; a < d; a++)
            sample.features[a].fill = 0;
        TRY(kmeans(ctx, &sample, 10, &random, &centres));
    }
    struct components current = job->init;
    if (!current.covariances)
        TRY(components_of_centres(ctx, &job->view, job->k, centres.means,
                                  0.1 * job->view.weight * (double)d, &current));
    const char *shape = job->options.covariance;
    *out = (struct components){job->k, d, .diagonal = shape && strcmp(shape, "diagonal") == 0};
    struct moments moments;
    TRY(components_allocate(ctx, &ctx->scratch, out));
    TRY(moments_new(ctx, job->k, d, out->diagonal, &moments));
    double last = -INFINITY;
    do {
        TRY(expect(ctx, &job->view, &current, &moments));
        maximise(&moments, job->view.weight, isnan(job->options.ridge) ? 1e-6 : job->options.ridge,
                 out);
        current = *out;
        double score = moments.log_likelihood / job->view.weight;
        fit->converged = fabs(score - last) < fit_tolerance(fit, 1e-6);
        last = score;
        TRY(fit_step(fit, job->k, score));
    } while (fit->iterations < fit_iterations(fit, 500) && !fit->converged && !fit->stopped);
    return RADIAL_OK;
}
