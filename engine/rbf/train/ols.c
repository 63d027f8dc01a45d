/*
 * Forward selection by orthogonal least squares (Chen, Cowan and Grant): of some candidate units,
 * add the one whose part orthogonal to those already chosen removes the most error. On the terms'
 * products this is a Cholesky factorisation that chooses its pivots, so one sweep serves each
 * width.
 */
#include "core/argmax.h"
#include "rbf/job.h"
#include "rbf/train/ridge.h"

#include <string.h>

enum {
    USUAL_CANDIDATES = 512,
    MOST_CANDIDATES = 2048,
    USUAL_MAX_UNITS = 256,
    ROWS_PER_CANDIDATE = 8,
    PATIENCE = 32
};
/* A chosen unit fits noise as well as this many fixed ones would. */
static const double UNIT_FREEDOM = 3;
/* Relative to a term's square: keeps the pivots above the rounding error of the products. */
static const double JITTER = 1e-12;

/* The units in the order chosen. */
struct selection {
    double width;
    size_t count, best; /* `best` of them give the least `estimates` */
    size_t *units;
    double *errors, *estimates; /* after each: the mean squared error, and that on new rows */
};

struct selector {
    struct rbf_job *job;
    struct view rows;
    struct network candidates;
    size_t most, terms, stride; /* a row of products has the terms, then the targets */
    double *products, *factor;
    double *left;    /* for each term and target: its square, less what the chosen terms explain */
    double *overlap; /* outputs x terms: the products of those remainders */
    double *gains;   /* for each candidate, the error that it would remove */
    size_t pivots;
};

static void set_widths(const struct rbf_job *job, double width, struct network *net) {
    for (size_t i = 0; i < net->units * net->d; i++)
        net->widths[i] = job->width ? job->width[i % net->d] : width;
}

static radial_status gather_products(struct selector *s, double width, bool *finished) {
    size_t n = s->stride;
    set_widths(s->job, width, &s->candidates);
    TRY(sum_normal_equations(&s->job->fit, &s->rows, &s->candidates, NULL, 0, s->products,
                             finished));
    double ridge = isnan(s->job->options.ridge) ? 0 : s->job->options.ridge;
    for (size_t i = 0; i < n; i++)
        s->left[i] = s->products[i * n + i] * (1 + JITTER) + 1e-200 +
                     (i < s->candidates.units ? ridge * s->rows.weight / s->job->view.weight : 0);
    for (size_t o = 0; o < s->candidates.outputs; o++)
        memcpy(s->overlap + o * s->terms, s->products + (s->terms + o) * n,
               s->terms * sizeof(double));
    s->pivots = 0;
    return RADIAL_OK;
}

/* Takes a term out of all the others. It is then marked by having nothing left. */
static void pivot_on(struct selector *s, size_t term) {
    size_t n = s->stride;
    double *row = s->factor + s->pivots * n;
    for (size_t i = 0; i < n; i++)
        row[i] = s->products[max_size(i, term) * n + min_size(i, term)];
    for (const double *earlier = s->factor; earlier < row; earlier += n) {
        double share = earlier[term];
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            row[i] -= share * earlier[i];
    }
    double scale = s->left[term] > 0 ? 1 / sqrt(s->left[term]) : 0;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        row[i] *= scale;
        s->left[i] -= row[i] * row[i];
    }
    for (size_t o = 0; o < s->candidates.outputs; o++)
        for (size_t i = 0; i < s->terms; i++)
            s->overlap[o * s->terms + i] -= row[s->terms + o] * row[i];
    s->left[term] = -INFINITY;
    s->pivots++;
}

static size_t best_candidate(const struct selector *s) {
    for (size_t j = 0; j < s->candidates.units; j++) {
        double square = 0;
        for (size_t o = 0; o < s->candidates.outputs; o++)
            square += s->overlap[o * s->terms + j] * s->overlap[o * s->terms + j];
        s->gains[j] = s->left[j] > 0 ? square / s->left[j] : s->left[j];
    }
    return argmax(s->gains, s->candidates.units, 1);
}

static double error_left(const struct selector *s) {
    double sum = 0;
    for (size_t i = s->terms; i < s->stride; i++)
        sum += fmax(s->left[i], JITTER * s->products[i * s->stride + i]);
    return sum / s->rows.weight / (double)s->candidates.outputs;
}

/* The error on new rows is estimated by generalised cross-validation. */
static radial_status select_units(struct selector *s, double width, struct selection *out) {
    struct fit *fit = &s->job->fit;
    bool exact = s->job->options.units > 0;
    bool finished = false;
    out->count = 0;
    TRY(gather_products(s, width, &finished));
    if (!finished)
        return RADIAL_OK;
    for (size_t term = s->candidates.units; term < s->terms; term++)
        pivot_on(s, term);
    double enough = fit_tolerance(fit, 0) * error_left(s);
    out->width = width;
    out->best = 0;
    while (out->count < s->most && (exact || out->count < out->best + out->best / 4 + PATIENCE)) {
        size_t i = out->count++;
        pivot_on(s, out->units[i] = best_candidate(s));
        double freedom = (double)s->pivots + (UNIT_FREEDOM - 1) * (double)out->count;
        out->errors[i] = error_left(s);
        out->estimates[i] = out->errors[i] / pow(fmax(1 - freedom / s->rows.weight, 1e-9), 2);
        if (exact || i == 0 || out->estimates[i] < out->estimates[out->best - 1])
            out->best = out->count;
        TRY(out->count > USUAL_MAX_UNITS ? fit_poll(fit) : check_cancelled(fit->ctx));
        if ((!exact && out->errors[i] < enough) || (fit->stopped && out->count > USUAL_MAX_UNITS))
            break;
    }
    return fit_poll(fit);
}

static double estimate_of(const struct selection *selection) {
    return selection->estimates[selection->best - 1];
}

/* Keeps the better of the two in `best`, and gives the new one's estimate. */
static radial_status try_width(struct selector *s, double width, struct selection *best,
                               struct selection *spare, double *estimate) {
    TRY(select_units(s, width, spare));
    if (spare->count == 0 && best->count == 0)
        return fail_because(s->job->fit.ctx, "time_limit", NULL,
                            "the time limit passed before any of %zu candidates was chosen",
                            s->candidates.units);
    if (spare->count == 0)
        return RADIAL_OK;
    *estimate = estimate_of(spare);
    if (best->count == 0 || *estimate < estimate_of(best)) {
        struct selection worse = *best;
        *best = *spare;
        *spare = worse;
    }
    return RADIAL_OK;
}

/* Halves the width, from well above the data's radius to below the candidates' spacing or until
 * it is clearly too narrow, then tries the half steps beside the best. */
static radial_status choose_width(struct selector *s, struct selection *best) {
    const struct rbf_job *job = s->job;
    radial_context *ctx = job->fit.ctx;
    struct selection pair[2];
    for (size_t i = 0; i < 2; i++)
        pair[i] = (struct selection){.units = SCRATCH(ctx, size_t, s->most),
                                     SCRATCH(ctx, double, s->most),
                                     SCRATCH(ctx, double, s->most)};
    TRY(ctx->status);
    *best = pair[0];
    double radius = sqrt(total_variance(job->profiles, job->view.inputs));
    double estimate = 0;
    if (job->width || !basis_rows[job->basis].has_width)
        return try_width(s, radius, best, &pair[1], &estimate);
    double spacing =
        radius / pow((double)s->candidates.units, 1 / fmin((double)job->view.inputs, 3));
    double width = 4 * radius;
    do
        TRY(try_width(s, width /= 2, best, &pair[1], &estimate));
    while (width > spacing && estimate < 1.2 * estimate_of(best) && !job->fit.stopped);
    width = best->width;
    for (size_t i = 0; i < 2 && best->width == width && !job->fit.stopped; i++)
        TRY(try_width(s, width * (i ? M_SQRT2 : M_SQRT1_2), best, &pair[1], &estimate));
    return RADIAL_OK;
}

static radial_status count_candidates(const struct rbf_job *job, size_t *count) {
    const radial_rbf_options *options = &job->options;
    size_t rows = job->view.rows;
    size_t usual = rows <= 2 * USUAL_CANDIDATES
                       ? rows
                       : max_size(USUAL_CANDIDATES, min_size(2 * options->units, MOST_CANDIDATES));
    *count = job->centers.means     ? job->centers.k
             : options->center_rule ? rows
                                    : min_size(rows, usual);
    if (max_size(*count, options->units) > MOST_CANDIDATES)
        return fail(job->fit.ctx, RADIAL_INVALID,
                    "method 'ols' chooses among at most %d centres, not %zu", MOST_CANDIDATES,
                    max_size(*count, options->units));
    if (options->units > *count)
        return fail(job->fit.ctx, RADIAL_INVALID, "there are to be %zu units, but only %zu rows",
                    options->units, rows);
    return RADIAL_OK;
}

/* The candidates are the option `centers`, or else rows. */
static radial_status selector_new(struct rbf_job *job, struct selector *s) {
    radial_context *ctx = job->fit.ctx;
    const radial_rbf_options *options = &job->options;
    enum tail usual_tail =
        basis_rows[job->basis].least_tail == TAIL_LINEAR ? TAIL_LINEAR : TAIL_CONSTANT;
    *s = (struct selector){job, .candidates = {0, job->view.inputs, job->view.targets, job->basis,
                                               job->tail == TAIL_COUNT ? usual_tail : job->tail}};
    struct network *net = &s->candidates;
    struct view seeds;
    TRY(count_candidates(job, &net->units));
    TRY(network_allocate(ctx, &ctx->scratch, net));
    TRY(view_sample(ctx, &job->view, ROWS_PER_CANDIDATE * max_size(net->units, USUAL_CANDIDATES),
                    options->fit.seed, &s->rows));
    TRY(view_sample(ctx, &s->rows, net->units, options->fit.seed, &seeds));
    for (size_t i = 0; i < net->units * net->d; i++)
        net->centers[i] = job->centers.means ? job->centers.means[i]
                                             : gathered_cells(&seeds, i % net->d)[i / net->d];
    size_t most = options->units       ? options->units
                  : options->max_units ? options->max_units
                                       : USUAL_MAX_UNITS;
    s->most =
        max_size(1, min_size(min_size(most, net->units), fit_iterations(&job->fit, SIZE_MAX)));
    s->terms = network_terms(net);
    s->stride = s->terms + net->outputs;
    s->products = pool_raw(ctx, &ctx->scratch, s->stride * s->stride, sizeof(double));
    s->factor = pool_raw(ctx, &ctx->scratch, (s->most + net->d + 1) * s->stride, sizeof(double));
    s->left = SCRATCH(ctx, double, s->stride);
    s->gains = SCRATCH(ctx, double, net->units);
    s->overlap = SCRATCH(ctx, double, net->outputs * s->terms);
    return ctx->status;
}

/* Each unit is a step, so a callback can cut the selection short. */
static radial_status report(struct rbf_job *job, struct selection *chosen) {
    struct fit *fit = &job->fit;
    for (size_t i = 0; i < chosen->count; i++) {
        struct branch candidate = add_record(fit->candidates, NULL);
        add_count(candidate, "units", i + 1);
        add_number(candidate, "score", chosen->estimates[i] * job->error_scale);
    }
    for (bool late = fit->stopped; fit->iterations < chosen->best && (late || !fit->stopped);)
        TRY(fit_step(fit, fit->iterations + 1, chosen->errors[fit->iterations] * job->error_scale));
    chosen->best = fit->iterations;
    fit->converged = true;
    return RADIAL_OK;
}

radial_status train_ols(struct rbf_job *job, struct network *out) {
    radial_context *ctx = job->fit.ctx;
    struct selector s;
    struct selection chosen;
    struct ridge ridge;
    TRY(selector_new(job, &s));
    TRY(choose_width(&s, &chosen));
    TRY(report(job, &chosen));
    *out = s.candidates;
    out->units = chosen.best;
    TRY(network_allocate(ctx, &ctx->scratch, out));
    set_widths(job, chosen.width, out);
    for (size_t j = 0; j < out->units; j++)
        memcpy(out->centers + j * out->d, s.candidates.centers + chosen.units[j] * out->d,
               out->d * sizeof(double));
    struct view rows = job->view;
    TRY(fit_poll(&job->fit));
    if (job->fit.stopped)
        TRY(view_sample(ctx, &s.rows, ROWS_PER_CANDIDATE * max_size(out->units, USUAL_CANDIDATES),
                        job->options.fit.seed, &rows));
    TRY(ridge_new(&job->fit, &job->view, job->profiles, job->classifies, job->options.ridge,
                  &ridge));
    TRY(ridge_solve(ctx, &rows, &ridge, true, out));
    if (!isfinite(ridge.error))
        return fail(ctx, RADIAL_NUMERIC, "method 'ols' found no weights for the chosen units");
    return RADIAL_OK;
}
