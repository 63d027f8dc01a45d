/*
 * The adaptive gradient of Bayesian Ying-Yang harmony learning (Huang, Wang and Ma, eqs 5-15),
 * under which the weights of surplus components wither. As printed it either keeps them all or
 * collapses, so by default it is seeded by k-means++, its steps are clipped, its rate falls by the
 * epoch, and EM has the last word. kernels/byy.c has the gradient.
 */
#include "core/linalg.h"
#include "core/options.h"
#include "mixture/papers/online.h"

#include <string.h>

enum {
    USUAL_EPOCHS = 100,
    /* In an epoch: how much withers depends on it, so the rows must not. */
    STEPS_PER_COMPONENT = 56,
    USUAL_FULL_INPUTS = 16, /* a step with full covariances costs the cube of the inputs */
    MOST_FULL_INPUTS = 64
};
static const double usual_rate = 0.5, usual_clip = 0.07, usual_least_weight = 0.05, first_sd = 0.5;

/*
 * A component could shrink onto a few rows, or without end where they agree. Noise that is fresh at
 * every step smooths the data, and so puts a floor under the variances.
 */
enum { NOISE_VALUES = 1021 };
static const double noise_spacing = 0.8; /* its sd, times the components, in the data's sd */

struct blur {
    double *noise; /* NULL: none; else NOISE_VALUES, and as many more as there are inputs */
    double *rows;  /* a batch's */
};

static radial_status blur_new(radial_context *ctx, struct row_stream *stream, double sd,
                              struct blur *out) {
    size_t d = stream->sample.inputs;
    *out = (struct blur){SCRATCH(ctx, double, NOISE_VALUES + d),
                         pool_raw(ctx, &ctx->scratch, BATCH_STEPS * d, sizeof(double))};
    for (size_t i = 0; out->noise && i < NOISE_VALUES + d; i++)
        out->noise[i] = sd * sqrt(12) * (random_uniform(&stream->random) - 0.5);
    return ctx->status;
}

static void blur_batch(struct blur blur, struct row_stream *stream, size_t count) {
    size_t d = stream->sample.inputs;
    for (size_t t = 0; blur.noise && t < count; t++) {
        const double *noise = blur.noise + (stream->step - t) % NOISE_VALUES;
        for (size_t a = 0; a < d; a++)
            blur.rows[t * d + a] = stream->rows[t][a] + noise[a];
        stream->rows[t] = blur.rows + t * d;
    }
}

static double *field(const struct byy_state *h, size_t j, size_t index) {
    return h->units + unit_place(j, byy_fields(h->d, h->diagonal)) + index * MAX_LANES;
}

static double *inverse_entry(const struct byy_state *h, size_t j, size_t a, size_t b) {
    return field(h, j, BYY_MEAN + h->d + (h->diagonal ? a : a * h->d + b));
}

/* A component with B = sd I, whose mean is 0 unless given. */
static void set_round(const struct byy_state *h, size_t j, double beta, const double *mean,
                      double sd) {
    for (size_t i = 0; i < byy_fields(h->d, h->diagonal); i++)
        *field(h, j, i) = 0;
    *field(h, j, BYY_BETA) = beta;
    *field(h, j, BYY_LOG_DETERMINANT) = (double)h->d * log(sd);
    for (size_t a = 0; a < h->d; a++) {
        *field(h, j, BYY_MEAN + a) = mean ? mean[a] : 0;
        *inverse_entry(h, j, a, a) = 1 / sd;
    }
}

static void fill_group(const struct byy_state *h, double sd) {
    for (size_t j = h->k; j % MAX_LANES != 0; j++)
        set_round(h, j, NO_COMPONENT, NULL, sd);
}

/* B starts as the Cholesky factor of a given covariance, which is positive definite. */
static void take_shape(const struct byy_state *h, const struct components *init, size_t j,
                       double *b) {
    size_t d = h->d;
    size_t block = h->diagonal ? 1 : d;
    *field(h, j, BYY_BETA) = log(fmax(init->weights[j], DBL_MIN));
    *field(h, j, BYY_LOG_DETERMINANT) = 0;
    for (size_t first = 0; first < d; first += block) {
        for (size_t i = 0; i < block * block; i++)
            b[i] = covariance_entry(init, j, first + i / block, first + i % block);
        cholesky(block, b);
        *field(h, j, BYY_LOG_DETERMINANT) += cholesky_log_determinant(block, b) / 2;
        lower_invert(block, b);
        for (size_t i = 0; i < block * block; i++)
            *inverse_entry(h, j, first + i / block, first + i % block) = b[i];
    }
}

static radial_status place(struct mixture_job *job, struct row_stream *stream, bool guarded,
                           double sd, struct byy_state *h) {
    radial_context *ctx = job->fit.ctx;
    size_t d = h->d;
    bool on_rows = !guarded && !job->init.means;
    double *means = NULL;
    h->units = SCRATCH(ctx, double, round_up(h->k, MAX_LANES) * byy_fields(d, h->diagonal));
    h->work = SCRATCH(ctx, double, MAX_LANES *byy_work_vectors(h->k, d, h->diagonal));
    stream->order = SCRATCH(ctx, size_t, stream->sample.rows);
    TRY(ctx->status);
    if (on_rows)
        random_order(&stream->random, stream->order, stream->sample.rows);
    else
        TRY(start_means(job, h->k, &stream->random, &means));
    for (size_t j = 0; j < h->k; j++) {
        set_round(h, j, 0,
                  on_rows ? stream->cells + stream->order[j] * stream->width : means + j * d,
                  first_sd * sd);
        if (job->init.covariances)
            take_shape(h, &job->init, j, h->work);
    }
    fill_group(h, sd);
    return RADIAL_OK;
}

/* Returns the greatest. */
static double find_weights(const struct byy_state *h, double *weights) {
    double top = -INFINITY;
    double sum = 0;
    for (size_t j = 0; j < h->k; j++)
        top = fmax(top, *field(h, j, BYY_BETA));
    for (size_t j = 0; j < h->k; j++)
        sum += weights[j] = exp(*field(h, j, BYY_BETA) - top);
    for (size_t j = 0; j < h->k; j++)
        weights[j] = fmax(weights[j] / sum, DBL_MIN);
    return 1 / sum;
}

static void prune(struct byy_state *h, double least_weight, double sd, double *weights) {
    size_t kept = 0;
    least_weight = fmin(least_weight, find_weights(h, weights));
    for (size_t j = 0; j < h->k; j++) {
        for (size_t i = 0; kept < j && i < byy_fields(h->d, h->diagonal); i++)
            *field(h, kept, i) = *field(h, j, i);
        kept += !(weights[j] < least_weight);
    }
    if (kept < h->k) {
        h->k = kept;
        fill_group(h, sd);
    }
}

static radial_status diverged(const struct fit *fit) {
    return fail(
        fit->ctx, RADIAL_NUMERIC,
        "method 'byy' diverged in iteration %zu: lower 'rate' or 'clip', or keep the safeguards",
        fit->iterations + 1);
}

static radial_status learn(struct mixture_job *job, struct row_stream *stream, double least_weight,
                           double sd, struct byy_state *h) {
    struct fit *fit = &job->fit;
    size_t fields = byy_fields(h->d, h->diagonal);
    double *weights = SCRATCH(fit->ctx, double, h->k);
    struct blur blur = {0};
    if (job->options.safeguards != 0)
        blur_new(fit->ctx, stream, noise_spacing * sd / (double)max_size(h->k, 8), &blur);
    TRY(fit->ctx->status);
    for (double last = INFINITY;
         fit->iterations < stream->epochs && !fit->stopped && !fit->converged;) {
        size_t begin = stream->step;
        double harmony = 0;
        for (size_t end = begin + stream->epoch_steps; stream->step < end && !fit->stopped;) {
            struct step_batch batch =
                stream_next(stream, end, h->k * fields * (h->diagonal ? 8 : 2 * h->d));
            blur_batch(blur, stream, batch.count);
            harmony += byy_kernels(isa_for_units(fit->ctx->isa, h->k))->learn(h, &batch);
            TRY(fit_poll(fit));
        }
        harmony /= (double)(stream->step - begin);
        if (!isfinite(harmony) || !all_finite(round_up(h->k, MAX_LANES) * fields, h->units))
            return diverged(fit);
        prune(h, least_weight, sd, weights);
        fit->converged = fabs(harmony - last) < fit_tolerance(fit, 0);
        last = harmony;
        TRY(fit_step(fit, h->k, harmony + job->log_jacobian));
    }
    fit->converged |= fit->options.iterations == SIZE_MAX; /* the whole schedule has run */
    return RADIAL_OK;
}

/* Each covariance is (A'A)^-1. */
static radial_status to_components(const struct fit *fit, const struct byy_state *h,
                                   struct components *out) {
    size_t d = h->d;
    *out = (struct components){h->k, d, .diagonal = h->diagonal};
    TRY(components_allocate(fit->ctx, &fit->ctx->scratch, out));
    find_weights(h, out->weights);
    for (size_t j = 0; j < h->k; j++) {
        double *covariance = covariance_of(out, j);
        for (size_t a = 0; a < d; a++) {
            out->means[j * d + a] = *field(h, j, BYY_MEAN + a);
            if (h->diagonal)
                covariance[a] = pow(*inverse_entry(h, j, a, a), -2);
            for (size_t i = 0; !h->diagonal && i < d * d; i++)
                covariance[i] += *inverse_entry(h, j, a, i / d) * *inverse_entry(h, j, a, i % d);
        }
        if (h->diagonal)
            continue;
        if (!cholesky(d, covariance))
            return diverged(fit);
        cholesky_invert(d, covariance);
    }
    return RADIAL_OK;
}

static radial_status choose_shape(struct mixture_job *job, bool *diagonal) {
    enum { AUTO, FULL, DIAGONAL };
    static const struct { const char *name; } shapes[] = {{"auto"}, {"full"}, {"diagonal"}};
    size_t d = job->view.inputs;
    size_t shape = AUTO;
    if (job->options.covariance)
        TRY(CHOOSE(job->fit.ctx, "covariance for method 'byy'", job->options.covariance, shapes,
                   &shape));
    if (shape == FULL && d > MOST_FULL_INPUTS)
        return fail(job->fit.ctx, RADIAL_INVALID,
                    "method 'byy' takes full covariances in at most %d inputs, not %zu",
                    MOST_FULL_INPUTS, d);
    *diagonal = shape == DIAGONAL || (shape == AUTO && d > USUAL_FULL_INPUTS);
    return RADIAL_OK;
}

radial_status fit_byy(struct mixture_job *job, struct components *out) {
    const radial_mixture_options *options = &job->options;
    bool guarded = options->safeguards != 0;
    struct surplus surplus;
    struct row_stream stream;
    if (!guarded && !isnan(options->ridge))
        return fail(job->fit.ctx, RADIAL_INVALID,
                    "option 'ridge' does not apply to method 'byy' without safeguards");
    TRY(choose_surplus(job, usual_least_weight, &surplus));
    TRY(stream_new(job, surplus.k, guarded ? SCHEDULE_EPOCH : SCHEDULE_SAMPLE, &stream));
    stream.epochs = fit_iterations(&job->fit, USUAL_EPOCHS);
    if (guarded)
        stream.epoch_steps = STEPS_PER_COMPONENT * max_size(surplus.k, 8);

    /* The gradient by a length has the units of its inverse, so the rate carries a variance. */
    double variance = total_variance(job->profiles, job->view.inputs) / (double)job->view.inputs;
    double rate = isnan(options->rate) ? usual_rate : options->rate;
    double clip = isnan(options->clip) ? (guarded ? usual_clip : 0) : options->clip;
    struct byy_state h = {surplus.k, job->view.inputs, .rate = guarded ? rate * variance : rate,
                          .beta_rate = guarded && options->k ? 0 : rate,
                          .clip = clip > 0 ? clip : INFINITY};
    TRY(choose_shape(job, &h.diagonal));
    TRY(place(job, &stream, guarded, sqrt(variance), &h));
    TRY(learn(job, &stream, surplus.least_share, sqrt(variance), &h));
    note_surplus(job, surplus, h.k);
    TRY(to_components(&job->fit, &h, out));
    return guarded ? em_polish(job, out) : RADIAL_OK;
}
