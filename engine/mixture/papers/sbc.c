/*
 * Scattering-based clustering (Sohn and Ansari): FSCL at each k, then the knee of the curve.
 * The knee is where ln W bends most, W being the trace of the scatter within clusters. The paper
 * reads it from the sphericity W B / (W + B), which always peaks near k = 2 and so hides that case.
 */
#include "data/duplicates.h"
#include "mixture/kmeans.h"
#include "mixture/papers/competitive.h"

#include <string.h>

enum { LEAST_TRIED = 20, MOST_TRIED = 40, USUAL_STARTS = 3, STEPS_PER_UNIT = 400 };

struct scan {
    struct mixture_job *job;
    struct row_stream stream;
    const struct view *rows; /* on which the scatter is measured */
    struct centres *fits;    /* by k; `error` is W */
    size_t tried;
};

/* The best of a few runs, each moved to the means of its clusters. */
static radial_status try_next(struct scan *s) {
    struct mixture_job *job = s->job;
    radial_context *ctx = job->fit.ctx;
    size_t k = s->tried + 1;
    size_t d = job->view.inputs;
    size_t starts = k == 1 ? 1 : job->options.starts ? job->options.starts : USUAL_STARTS;
    struct centres *best = &s->fits[k];
    TRY(centres_new(ctx, k, d, NULL, best));
    s->stream.epochs =
        fit_iterations(&job->fit, (STEPS_PER_UNIT * k - 1) / s->stream.epoch_steps + 1);
    for (size_t i = 0; i < starts && (i == 0 || !job->fit.stopped); i++) {
        struct pool mark = ctx->scratch;
        struct centres run;
        struct competitors units;
        double error = 0;
        s->stream.step = 0;
        TRY(centres_new(ctx, k, d, NULL, &run));
        TRY(seed_centres(ctx, s->rows, 0, k, &s->stream.random, run.means));
        TRY(competitors_new(job, k, run.means, &units));
        TRY(compete(&job->fit, &s->stream, s->stream.epochs * s->stream.epoch_steps, &units,
                    &error));
        competitors_means(&units, run.means);
        TRY(lloyd_step(ctx, s->rows, NULL, &run));
        if (i == 0 || run.error < best->error) {
            best->error = run.error;
            memcpy(best->means, run.means, k * d * sizeof *run.means);
        }
        pool_rewind(&ctx->scratch, mark);
    }
    s->tried = k;
    return RADIAL_OK;
}

/* The least W of k clusters or fewer: splitting a cluster never adds to it, so a run that found
 * more has failed. It is kept above rounding error, for the logarithm. */
static double within(const struct scan *s, size_t k) {
    double least = s->fits[1].error;
    for (size_t j = 2; j <= min_size(k, s->tried); j++)
        least = fmin(least, s->fits[j].error);
    return fmax(least, 1e-14 * s->fits[1].error);
}

static double bend(const struct scan *s, size_t k) {
    return log(within(s, k - 1) / within(s, k) * (within(s, k + 1) / within(s, k)));
}

/* The bend, as a multiple of the most that rows without clusters show. Their ln W falls at most
 * like -2 ln k and never levels off at once, centres pack better at some k than at others, and a
 * sample adds noise. */
static double clarity(const struct scan *s, size_t k) {
    double d = (double)s->rows->inputs;
    double rows = fmin(s->job->view.weight, (double)s->rows->rows);
    if (k < 2)
        return 0;
    double smooth = fmin(1.6 / (double)(k * k), 0.8 * log(within(s, k - 1) / within(s, k)));
    return bend(s, k) / (smooth + 0.12 / d + 3 / sqrt(rows * d));
}

/* The traces are scaled up from a sample to all the rows. */
static double report_candidate(struct scan *s, size_t k) {
    double all_rows = s->job->view.weight / s->rows->weight;
    double total = s->fits[1].error * all_rows;
    double w = within(s, k) * all_rows;
    double sphericity = total > 0 ? w / total * (total - w) : 0;
    struct branch candidate = add_record(s->job->fit.candidates, NULL);
    add_count(candidate, "k", k);
    add_number(candidate, "score", sphericity);
    add_number(candidate, "sphericity", sphericity);
    add_number(candidate, "within", w);
    add_number(candidate, "between", total - w);
    if (k > 1)
        add_number(candidate, "bend", bend(s, k));
    return sphericity;
}

/* The bend at k needs k + 1. Without `max_k`, goes on until a plain knee is well behind. */
static radial_status scan_sizes(struct scan *s, size_t most, size_t distinct, size_t *knee) {
    struct fit *fit = &s->job->fit;
    TRY(try_next(s));
    for (size_t k = 1; k <= min_size(most, distinct) && !fit->stopped; k++) {
        if (k < distinct)
            TRY(try_next(s));
        if (fit->stopped)
            break;
        *knee = clarity(s, k) > clarity(s, *knee) ? k : *knee;
        TRY(fit_step(fit, k, report_candidate(s, k)));
        if (!s->job->options.max_k && k >= LEAST_TRIED && k >= 2 * *knee && clarity(s, *knee) > 2)
            break;
    }
    return RADIAL_OK;
}

radial_status fit_sbc(struct mixture_job *job, struct components *out) {
    radial_context *ctx = job->fit.ctx;
    if (job->k)
        return fit_competitive(job, out);
    size_t most = job->options.max_k ? job->options.max_k : MOST_TRIED;
    size_t distinct = 0;
    size_t knee = 1;
    struct scan s = {job, .fits = SCRATCH(ctx, struct centres, most + 2)};
    TRY(stream_new(job, most, SCHEDULE_LINEAR, &s.stream));
    s.rows = job->view.rows <= s.stream.sample.rows ? &job->view : &s.stream.sample;
    TRY(view_count_distinct(ctx, s.rows, most + 1, &distinct));
    /* With a cluster for each row W is 0, and that would pass for a knee. */
    most = min_size(most, max_size(s.rows->rows / 2, 1));
    TRY(scan_sizes(&s, most, distinct, &knee));
    add_text(job->fit.report, "criterion", "sphericity");
    if (knee > 1 && clarity(&s, knee) < 1) {
        fit_note(&job->fit, "no_clear_k", NULL,
                 "the curve has no clear knee; the nearest to one is at k = %zu", knee);
        knee = 1;
    }
    job->fit.converged = true;
    struct centres *best = &s.fits[knee];
    TRY(lloyd_step(ctx, &job->view, NULL, best));
    return finish_centres(job, knee, best->means, best->error, out);
}
