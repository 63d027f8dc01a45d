#include "data/sweep.h"
#include "kernels/gaussian.h"
#include "mixture/text/family.h"

#include <string.h>

radial_status classes_new(radial_context *ctx, const struct mixed_rows *rows, size_t k,
                          const struct family *numbers, bool diagonal, struct classes *out) {
    size_t d = rows->view.inputs;
    size_t cells = slot_count(rows) * slot_width(k);
    *out = (struct classes){rows,
                            {&categorical_family, d > 0 ? numbers : NULL},
                            k,
                            {k, d, .diagonal = diagonal || d == 0}};
    out->shares = SCRATCH(ctx, double, 3 * cells + rows->texts + k);
    TRY(components_allocate(ctx, &ctx->scratch, &out->gaussians));
    TRY(moments_new(ctx, k, d, out->gaussians.diagonal, &out->moments));
    out->deviances = out->shares + cells;
    out->level_counts = out->deviances + cells;
    out->strengths = out->level_counts + cells;
    out->counts = out->strengths + rows->texts;
    for (size_t text = 0; text < rows->texts; text++)
        out->strengths[text] = USUAL_STRENGTH;
    for (size_t j = 0; j < k; j++) {
        out->gaussians.weights[j] = 1 / (double)k;
        for (size_t a = 0; a < d; a++)
            covariance_of(&out->gaussians, j)[diagonal ? a : a * d + a] = 1;
    }
    return RADIAL_OK;
}

static size_t count_families(const struct classes *c) {
    return c->families[1] ? 2 : 1;
}

struct visit {
    struct class_pass pass;
    size_t starts[FAMILY_COUNT + 1]; /* of each family's sums */
    const double *given;
    double *kept;
};

/* The sums: these, each class's count, then each family's. */
enum { LOG_LIKELIHOOD, ENTROPY, COUNTS };

static void find_responsibilities(const struct visit *v, const struct tile *tile, double *sums,
                                  double *r, double *work) {
    size_t k = v->pass.classes->k;
    memset(r, 0, k * TILE_STRIDE * sizeof *r);
    for (size_t f = 0; f < count_families(v->pass.classes); f++)
        v->pass.classes->families[f]->add_deviances(&v->pass, tile, r, work);
    gaussian_kernels(v->pass.isa)
        ->softmax(k, v->pass.density.peaks, tile->padded, NULL, r, work, work + TILE_STRIDE);
    products_kernels(v->pass.isa)->gram(1, 2, tile->padded, tile->w, work, false, sums, 2);
}

static void visit_tile(const void *job, const struct tile *tile, double *sums, double *r) {
    const struct visit *v = job;
    size_t k = v->pass.classes->k;
    size_t stride = responsibility_stride(v->pass.classes->rows);
    size_t bytes = tile->padded * sizeof *r;
    double *work = r + k * TILE_STRIDE;
    if (!v->given)
        find_responsibilities(v, tile, sums, r, work);
    for (size_t j = 0; j < k && v->given; j++)
        memcpy(r + j * TILE_STRIDE, v->given + j * stride + tile->first, bytes);
    for (size_t j = 0; j < k && v->kept; j++)
        memcpy(v->kept + j * stride + tile->first, r + j * TILE_STRIDE, bytes);
    products_kernels(v->pass.isa)->weigh(k, tile->padded, tile->w, r, r);
    for (size_t j = 0; j < k; j++)
        sums[COUNTS + j] += gaussian_kernels(v->pass.isa)->total(tile->padded, r + j * TILE_STRIDE);
    for (size_t f = 0; f < count_families(v->pass.classes); f++)
        v->pass.classes->families[f]->accumulate(&v->pass, tile, r, sums + v->starts[f], work);
}

static radial_status run(radial_context *ctx, const struct classes *c, struct visit *v,
                         double **sums) {
    struct density *density = &v->pass.density;
    bool diagonal = c->moments.diagonal;
    v->pass = (struct class_pass){c, .isa = ctx->isa};
    TRY(density_prepare(ctx, &ctx->scratch, &c->gaussians, NULL, density));
    if (c->rows->view.has_missing && density->d > 0)
        TRY(density_allow_missing(ctx, density));
    v->starts[0] = round_up(COUNTS + c->k, MAX_LANES);
    for (size_t f = 0; f < count_families(c); f++)
        v->starts[f + 1] = v->starts[f] + round_up(c->families[f]->sum_count(&v->pass), MAX_LANES);
    struct sweep pass = {&c->rows->view,
                         visit_tile,
                         v,
                         .sum_count = v->starts[count_families(c)],
                         .work_count = (2 * c->k + 2) * TILE_STRIDE + density_work_count(density) +
                                       moment_work_count(density, diagonal),
                         .cost = density_cost(density) + moment_cost(density, diagonal) +
                                 4 * c->rows->texts * slot_width(c->k),
                         .every_row = v->kept != NULL};
    *sums = pool_raw(ctx, &ctx->scratch, pass.sum_count, sizeof **sums);
    return sweep(ctx, &pass, *sums);
}

static radial_status take_statistics(radial_context *ctx, struct classes *c, const double *given,
                                     double *kept) {
    struct pool mark = ctx->scratch;
    struct visit v = {.given = given, .kept = kept};
    double *sums = NULL;
    TRY(run(ctx, c, &v, &sums));
    c->log_likelihood = given ? -INFINITY : sums[LOG_LIKELIHOOD];
    c->entropy = sums[ENTROPY];
    memcpy(c->counts, sums + COUNTS, c->k * sizeof *sums);
    for (size_t f = 0; f < count_families(c); f++)
        c->families[f]->collect(&v.pass, sums + v.starts[f], c);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status classes_expect(radial_context *ctx, struct classes *c, double *responsibilities) {
    return take_statistics(ctx, c, NULL, responsibilities);
}

radial_status classes_gather(radial_context *ctx, struct classes *c,
                             const double *responsibilities) {
    return take_statistics(ctx, c, responsibilities, NULL);
}

/* The classes that move share what weight the others leave. One without rows keeps a trace. */
static void estimate_weights(struct classes *c) {
    double weight = 0;
    double rows = 0;
    for (size_t j = 0; j < c->k; j++)
        if (!c->moves || c->moves[j]) {
            weight += c->gaussians.weights[j];
            rows += fmax(c->counts[j], 1e-9);
        }
    for (size_t j = 0; j < c->k; j++)
        if (!c->moves || c->moves[j])
            c->gaussians.weights[j] = weight * fmax(c->counts[j], 1e-9) / rows;
}

radial_status classes_estimate(radial_context *ctx, struct classes *c) {
    struct pool mark = ctx->scratch;
    estimate_weights(c);
    for (size_t f = 0; f < count_families(c); f++)
        TRY(c->families[f]->estimate(ctx, c));
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status classes_iterate(radial_context *ctx, struct classes *c, size_t most,
                              double tolerance) {
    for (size_t i = 0; i < most; i++) {
        double before = c->log_likelihood;
        TRY(classes_estimate(ctx, c));
        TRY(classes_expect(ctx, c, NULL));
        if (fabs(c->log_likelihood - before) < tolerance * c->rows->view.weight)
            break;
    }
    return ctx->status;
}

radial_status classes_log_evidence(radial_context *ctx, struct classes *c, double *out) {
    struct pool mark = ctx->scratch;
    *out = 0;
    for (size_t f = 0; f < count_families(c); f++) {
        double part = 0;
        if (c->families[f]->log_evidence)
            TRY(c->families[f]->log_evidence(ctx, c, &part));
        *out += part;
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

double classes_label_entropy(const struct classes *c) {
    double sum = 0;
    for (size_t j = 0; j < c->k; j++)
        sum -= c->counts[j] > 0 ? c->counts[j] * log(c->counts[j] / c->rows->view.weight) : 0;
    return fmax(sum, 0);
}
