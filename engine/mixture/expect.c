#include "mixture/expect.h"

#include "data/sweep.h"
#include "kernels/gaussian.h"
#include "kernels/products.h"

struct expectation {
    struct density density;
    bool diagonal;
    enum isa isa;
};

/* The sums begin with the log-likelihood and the entropy, in a vector of their own. */
static void expect_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct expectation *e = job;
    double *per_row = work; /* the log density, then the entropy */
    double *r = per_row + 2 * TILE_STRIDE;
    work = r + e->density.k * TILE_STRIDE;
    density_distances(&e->density, e->isa, tile, r, work);
    gaussian_kernels(e->isa)->softmax(e->density.k, e->density.peaks, tile->padded, tile->w, r,
                                      per_row, per_row + TILE_STRIDE);
    products_kernels(e->isa)->gram(1, 2, tile->padded, tile->w, per_row, false, sums, 2);
    moments_add(&e->density, e->diagonal, e->isa, tile, r, sums + MAX_LANES, work);
}

radial_status expect(radial_context *ctx, const struct view *view, const struct components *c,
                     struct moments *out) {
    struct pool mark = ctx->scratch;
    struct expectation job = {.diagonal = out->diagonal, .isa = ctx->isa};
    struct density *density = &job.density;
    TRY(density_prepare(ctx, &ctx->scratch, c, NULL, density));
    if (view->has_missing)
        TRY(density_allow_gaps(ctx, density));
    struct sweep pass = {view,
                         expect_tile,
                         &job,
                         .sum_count = MAX_LANES + moment_sum_count(density, job.diagonal),
                         .work_count = (2 + c->k) * TILE_STRIDE +
                                       max_size(density_work_count(density),
                                                moment_work_count(density, job.diagonal)),
                         .cost = density_cost(density) + moment_cost(density, job.diagonal)};
    double *sums = pool_raw(ctx, &ctx->scratch, pass.sum_count, sizeof *sums);
    TRY(sweep(ctx, &pass, sums));
    out->log_likelihood = sums[0];
    out->entropy = sums[1];
    moments_finish(density, sums + MAX_LANES, out);
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}
