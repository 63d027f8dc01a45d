/*
 * Levenberg-Marquardt on the nonlinear parameters. With H the terms and D the derivatives of the
 * units by their centres and scales, the weights take up the part of a step that lies within H.
 * That leaves D'D - D'H (H'H + penalties)^-1 H'D, times the products of the units' weights, as half
 * the Hessian.
 */
#include "core/linalg.h"
#include "data/sweep.h"
#include "rbf/train/descent.h"

#include <string.h>

/* The gradient needs every row, but the curvature only steers, so that a sample will do. */
enum { ROWS_FOR_A_COLUMN = 16, FEWEST_SAMPLED = 4096 };

static const double NEAR_DAMPING = 10; /* a little more than the prior, whose curvature is 1 */

struct curvature {
    struct layer layer;
    enum isa isa;
    size_t terms, columns;
};

static void sum_curvature(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct curvature *c = job;
    size_t d = c->layer.d;
    double *slopes = work + c->columns * TILE_STRIDE;
    design_tile(&c->layer, c->isa, tile, work, slopes);
    for (size_t j = 0; j < c->layer.units; j++)
        for (size_t a = 0; a < d; a++) {
            double scale = c->layer.scales[j * d + a], offset = c->layer.offsets[j * d + a];
            double *by_center = work + (c->terms + 2 * j * d + a) * TILE_STRIDE;
            double *by_scale = by_center + d * TILE_STRIDE;
#pragma omp simd
            for (size_t t = 0; t < tile->padded; t++) {
                double z = tile->x[a * TILE_STRIDE + t] * scale - offset;
                by_center[t] = -2 * slopes[j * TILE_STRIDE + t] * z * scale;
                by_scale[t] = 2 * slopes[j * TILE_STRIDE + t] * z * z;
            }
        }
    add_products(c->isa, tile, c->columns, work, sums);
}

static double weight_product(const struct draft *draft, size_t unit, size_t other) {
    const double *weights = draft->net.weights;
    size_t outputs = draft->net.outputs;
    double sum = 0;
    for (size_t o = 0; o < outputs; o++)
        sum += draft->ridge.penalties[o - o % draft->ridge.sharing].precision *
               weights[unit * outputs + o] * weights[other * outputs + o];
    return sum;
}

/* Half the Hessian by the variables, for rows of `weight` like those of the view. The first
 * output's penalties stand in for the others'. */
static radial_status find_curvature(const struct view *view, double weight,
                                    const struct draft *draft, const struct variables *v,
                                    double *hessian) {
    radial_context *ctx = draft->ridge.fit->ctx;
    struct pool mark = ctx->scratch;
    const struct network *net = &draft->net;
    size_t terms = network_terms(net), d = net->d, size = nonlinear_count(net) - d;
    struct curvature c = {.isa = ctx->isa, .terms = terms, .columns = terms + size};
    double *sums = SCRATCH(ctx, double, (c.columns * c.columns));
    double *factor = SCRATCH(ctx, double, (terms * terms));
    double *within = SCRATCH(ctx, double, (terms * size));
    double *taken = SCRATCH(ctx, double, 2 * d * size);
    double *across = SCRATCH(ctx, double, (terms * size));
    TRY(layer_prepare(ctx, &ctx->scratch, net, NULL, &c.layer));
    bool finished = false;
    TRY(sweep_in_time(draft->ridge.fit,
                      (struct sweep){view, sum_curvature, &c, c.columns * c.columns,
                                     (c.columns + net->units) * TILE_STRIDE,
                                     c.columns * c.columns / 2},
                      pow((double)c.columns, 3), sums, &finished));
    if (!finished)
        return RADIAL_OK;
    if (ridge_factor(&draft->ridge, draft->ridge.penalties, net, sums, c.columns, view->weight,
                     factor)) {
        for (size_t i = 0; i < terms * size; i++)
            within[i] = sums[(terms + i % size) * c.columns + i / size];
        lower_solve(terms, factor, false, size, within);
        transpose(terms, size, within, across);
    }
    memset(hessian, 0, v->count * v->count * sizeof *hessian);
    for (size_t j = 0, first = 0; j < net->units; j++, first += 2 * d) {
        TRY(check_cancelled(ctx));
        size_t end = first + 2 * d;
        multiply(2 * d, end, terms, 1, across + first * terms, false, across, true, 0, taken);
        for (size_t k = 0; k < end; k++) {
            double product =
                weight_product(draft, j, k / (2 * d)) * v->gains[d + k] * weight / view->weight;
            for (size_t i = max_size(first, k); i < end; i++) {
                double entry =
                    product * v->gains[d + i] *
                    (sums[(terms + i) * c.columns + terms + k] - taken[(i - first) * end + k]);
                size_t row = v->places[d + i], column = v->places[d + k];
                hessian[row * v->count + column] += row == column && i != k ? 2 * entry : entry;
            }
        }
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

struct marquardt {
    const struct view *view;
    struct draft *draft;
    struct variables v;
    double *hessian, *factor, *trial;
    double damping;
};

/* Raises the damping until a step goes downhill. Its `gain` is 0 if none does. */
static radial_status take_step(radial_context *ctx, struct marquardt *m, double *gain) {
    struct variables *v = &m->v;
    size_t n = v->count;
    double before = m->draft->ridge.objective + dot(n, v->values, v->values);
    for (int attempt = 0; attempt < 16 && !m->draft->ridge.fit->stopped;
         attempt++, m->damping *= 4) {
        memcpy(m->factor, m->hessian, n * n * sizeof *m->factor);
        for (size_t i = 0; i < n; i++) {
            m->factor[i * n + i] += 1 + m->damping;
            m->trial[i] = v->gradient[i] / 2 + v->values[i];
        }
        if (!cholesky(n, m->factor))
            continue;
        cholesky_solve(n, m->factor, 1, m->trial);
        for (size_t i = 0; i < n; i++)
            m->trial[i] = v->values[i] - m->trial[i];
        variables_apply(v, m->trial, m->draft);
        TRY(draft_solve(ctx, m->view, false, m->draft));
        *gain = before - m->draft->ridge.objective - dot(n, m->trial, m->trial);
        if (*gain > 0) {
            memcpy(v->values, m->trial, n * sizeof *m->trial);
            m->damping /= 3;
            return RADIAL_OK;
        }
        TRY(fit_poll(m->draft->ridge.fit));
    }
    *gain = 0;
    m->damping = m->view->weight;
    variables_apply(v, v->values, m->draft);
    return draft_solve(ctx, m->view, false, m->draft);
}

radial_status descend_marquardt(struct rbf_job *job, struct course course, struct draft *draft) {
    enum { TUNE_EVERY = 5 };
    radial_context *ctx = job->fit.ctx;
    struct marquardt m = {course.view, draft,
                          .damping = course.is_near ? NEAR_DAMPING : course.view->weight};
    course.freedom.shared_scales = false; /* the units' own scales span them */
    TRY(variables_new(job, draft, course.freedom, &m.v));
    m.hessian = SCRATCH(ctx, double, (m.v.count * m.v.count));
    m.factor = SCRATCH(ctx, double, (m.v.count * m.v.count));
    m.trial = SCRATCH(ctx, double, m.v.count);
    struct view sample = *m.view;
    size_t enough = max_size(FEWEST_SAMPLED, ROWS_FOR_A_COLUMN * (m.v.count + draft->net.units));
    if (sample.rows > 2 * enough)
        TRY(view_sample(ctx, m.view, enough, job->options.fit.seed, &sample));
    bool goes_on = m.v.count > 0 && course.steps > 0 && !job->fit.stopped;
    for (size_t step = 0; goes_on; step++) {
        double gain = 0;
        if (step % TUNE_EVERY == 0)
            TRY(draft_solve(ctx, m.view, true, draft));
        TRY(variables_gradient(ctx, m.view, draft, &m.v));
        TRY(find_curvature(&sample, m.view->weight, draft, &m.v, m.hessian));
        if (job->fit.stopped)
            break;
        TRY(take_step(ctx, &m, &gain));
        goes_on = course_goes_on(&job->fit, &course, draft, gain);
    }
    return ctx->status;
}
