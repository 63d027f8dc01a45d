#include "rbf/train/draft.h"

#include "core/linalg.h"
#include "data/sweep.h"
#include "kernels/products.h"

#include <string.h>

static void draft_update(struct draft *draft) {
    struct network *net = &draft->net;
    for (size_t j = 0; j < net->units; j++)
        for (size_t a = 0; a < net->d; a++) {
            net->centers[j * net->d + a] = draft_center(draft, j)[a];
            net->widths[j * net->d + a] = exp(-draft->nonlinear[a] - draft_scales(draft, j)[a]);
        }
}

radial_status draft_new(struct rbf_job *job, size_t units, struct draft *out) {
    radial_context *ctx = job->fit.ctx;
    const struct view *view = &job->view;
    size_t d = view->inputs;
    *out = (struct draft){{0, d, view->targets, job->basis, job->tail},
                          .nonlinear = SCRATCH(ctx, double, d)};
    TRY(network_allocate(ctx, &ctx->scratch, &out->net));
    double variance = 0;
    for (size_t a = 0; a < d; a++)
        variance += job->profiles[a].variance;
    double across = fmax(1, pow((double)units, 1 / (double)d) / 3);
    for (size_t a = 0; a < d; a++)
        out->nonlinear[a] =
            -log(job->width ? job->width[a] : sqrt(variance > 0 ? variance : 1) / across);
    return ridge_new(&job->fit, view, job->profiles, job->classifies, job->options.ridge,
                     &out->ridge);
}

radial_status draft_copy(radial_context *ctx, const struct draft *draft, size_t units,
                         struct draft *out) {
    struct draft old = *draft;
    *out = old;
    out->net.units = units;
    out->nonlinear = SCRATCH(ctx, double, nonlinear_count(&out->net));
    out->ridge.penalties =
        pool_copy(ctx, &ctx->scratch, old.ridge.penalties, old.net.outputs, sizeof(struct penalty));
    TRY(network_allocate(ctx, &ctx->scratch, &out->net));
    old.net.units = min_size(old.net.units, units);
    memcpy(out->nonlinear, old.nonlinear, nonlinear_count(&old.net) * sizeof *old.nonlinear);
    memcpy(out->net.weights, old.net.weights, old.net.units * old.net.outputs * sizeof(double));
    memcpy(out->net.bias, old.net.bias, (1 + old.net.d) * old.net.outputs * sizeof(double));
    draft_update(out);
    memcpy(out->net.centers, old.net.centers, old.net.units * old.net.d * sizeof(double));
    memcpy(out->net.widths, old.net.widths, old.net.units * old.net.d * sizeof(double));
    return RADIAL_OK;
}

radial_status draft_solve(radial_context *ctx, const struct view *view, bool tune,
                          struct draft *draft) {
    struct pool mark = ctx->scratch;
    struct draft next = *draft; /* so that a solve that gives up leaves the network as it was */
    next.net.centers = SCRATCH(ctx, double, (next.net.units * next.net.d));
    next.net.widths = SCRATCH(ctx, double, (next.net.units * next.net.d));
    TRY(ctx->status);
    draft_update(&next);
    TRY(ridge_solve(ctx, view, &draft->ridge, tune, &next.net));
    if (!draft->ridge.gave_up) {
        memcpy(draft->net.centers, next.net.centers, next.net.units * next.net.d * sizeof(double));
        memcpy(draft->net.widths, next.net.widths, next.net.units * next.net.d * sizeof(double));
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status draft_check(radial_context *ctx, const struct draft *draft) {
    return isinf(draft->ridge.objective)
               ? fail(ctx, RADIAL_INVALID,
                      "the units' outputs overflow: check 'width' and 'centers'")
               : RADIAL_OK;
}

/* For a unit and a row, g is -1/2 the derivative of the objective by its squared distance q. The
 * gradient follows from the sums of g times x, x^2 and 1. */
struct backward {
    const struct draft *draft;
    struct layer layer;
    enum isa isa;
    size_t terms;
    double *weights; /* outputs x terms */
};

static void sum_gradients(const void *job, const struct tile *tile, double *sums, double *work) {
    enum { AT_ONCE = 4 }; /* units, whose g then stays in the nearest cache */
    const struct backward *p = job;
    const struct products_kernels *products = products_kernels(p->isa);
    const struct ridge *ridge = &p->draft->ridge;
    size_t units = p->layer.units, d = p->layer.d, outputs = p->layer.outputs;
    size_t rows = tile->padded, moments = 2 * d + 1;
    double *errors = work + p->terms * TILE_STRIDE;
    double *powers = errors + outputs * TILE_STRIDE;
    double *slopes = powers + moments * TILE_STRIDE;

    design_tile(&p->layer, p->isa, tile, work, slopes);
    products->combine(outputs, p->terms, p->weights, p->terms, rows, work, false, errors);
    for (size_t o = 0; o < outputs; o++) {
        double precision = ridge->penalties[o - o % ridge->sharing].precision;
#pragma omp simd
        for (size_t t = 0; t < rows; t++)
            errors[o * TILE_STRIDE + t] =
                precision * tile->w[t] *
                (tile->y[o * TILE_STRIDE + t] - errors[o * TILE_STRIDE + t]);
    }
    memcpy(powers, tile->x, d * TILE_STRIDE * sizeof *powers);
    for (size_t a = 0; a < d; a++)
        products->weigh(1, rows, tile->x + a * TILE_STRIDE, tile->x + a * TILE_STRIDE,
                        powers + (d + a) * TILE_STRIDE);
    for (size_t t = 0; t < rows; t++)
        powers[2 * d * TILE_STRIDE + t] = 1;
    for (size_t j = 0; j < units; j += AT_ONCE) {
        size_t count = min_size(AT_ONCE, units - j);
        products->combine(count, outputs, p->draft->net.weights + j * outputs, outputs, rows,
                          errors, false, work);
        for (size_t i = 0; i < count; i++)
            products->weigh(1, rows, slopes + (j + i) * TILE_STRIDE, work + i * TILE_STRIDE,
                            work + i * TILE_STRIDE);
        products->gram(count, moments, rows, work, powers, false, sums + j * moments, moments);
    }
}

radial_status draft_gradient(radial_context *ctx, const struct view *view,
                             const struct draft *draft, double *gradient) {
    struct pool mark = ctx->scratch;
    const struct network *net = &draft->net;
    size_t d = net->d, moments = 2 * d + 1;
    size_t terms = network_terms(net);
    struct backward pass = {draft, .isa = ctx->isa, terms,
                            SCRATCH(ctx, double, terms * net->outputs)};
    double *sums = SCRATCH(ctx, double, (net->units * moments));
    TRY(layer_prepare(ctx, &ctx->scratch, net, NULL, &pass.layer));
    transpose(terms, net->outputs, net->weights, pass.weights);
    TRY(sweep(ctx,
              &(struct sweep){view, sum_gradients, &pass, net->units * moments,
                              (terms + net->outputs + moments + net->units) * TILE_STRIDE,
                              2 * layer_cost(&pass.layer)},
              sums));
    memset(gradient, 0, d * sizeof *gradient);
    for (size_t j = 0; j < net->units; j++, sums += moments)
        for (size_t a = 0; a < d; a++) {
            double c = net->centers[j * d + a];
            double scale = pass.layer.scales[j * d + a];
            double first = sums[a] - c * sums[2 * d];              /* of x - c */
            double second = sums[d + a] - c * sums[a] - c * first; /* of (x - c)^2 */
            double *unit = gradient + (2 * j + 1) * d;
            unit[a] = 4 * scale * scale * first;
            unit[d + a] = -4 * scale * scale * second;
            gradient[a] += unit[d + a];
        }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
