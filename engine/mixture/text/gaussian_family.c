/*
 * Both Gaussian families have a normal-inverse-Wishart prior that is worth one row for a mean and
 * v = d + 2 rows for a covariance. For normal scores its centre is N(0, I), and with W the scatter
 * within the classes, leaving out what no class changes:
 *
 *     covariance = (W + v I) / (n + v)
 *     evidence   = -(n + v) / 2 ln |covariance| - d / 2 sum_j ln(n_j + 1)
 */
#include "core/linalg.h"
#include "mixture/text/family.h"

#include <string.h>

static double prior_rows(size_t d) {
    return (double)d + 2;
}

static void add_deviances(const struct class_pass *pass, const struct tile *tile, double *q,
                          double *work) {
    size_t cells = pass->density.k * TILE_STRIDE;
    density_distances(&pass->density, pass->isa, tile, work, work + cells);
    for (size_t i = 0; i < cells; i += TILE_STRIDE)
#pragma omp simd
        for (size_t t = i; t < i + tile->padded; t++)
            q[t] += work[t];
}

static size_t sum_count(const struct class_pass *pass) {
    return moment_sum_count(&pass->density, pass->classes->moments.diagonal);
}

static void accumulate(const struct class_pass *pass, const struct tile *tile, const double *r,
                       double *sums, double *work) {
    size_t cells = pass->density.k * TILE_STRIDE;
    memcpy(work, r, cells * sizeof *r);
    moments_add(&pass->density, pass->classes->moments.diagonal, pass->isa, tile, work, sums,
                work + cells);
}

static void collect(const struct class_pass *pass, double *sums, struct classes *c) {
    moments_finish(&pass->density, sums, &c->moments);
}

/* Returns n + v. */
static double tied_covariance(const struct moments *m, double *out) {
    size_t d = m->d;
    double rows = prior_rows(d);
    for (size_t i = 0; i < d * d; i++)
        out[i] = i % (d + 1) == 0 ? rows : 0;
    for (size_t j = 0; j < m->k; j++) {
        rows += m->counts[j];
        for (size_t i = 0; i < d * d; i++)
            out[i] += m->scatters[j * d * d + i];
    }
    for (size_t i = 0; i < d * d; i++)
        out[i] /= rows;
    return rows;
}

static radial_status estimate_tied(radial_context *ctx, struct classes *c) {
    const struct moments *m = &c->moments;
    for (size_t i = 0; i < m->k * m->d; i++)
        c->gaussians.means[i] = m->means[i] * m->counts[i / m->d] / (m->counts[i / m->d] + 1);
    c->gaussians.shared = true;
    tied_covariance(m, c->gaussians.covariances);
    return ctx->status;
}

static radial_status log_evidence(radial_context *ctx, struct classes *c, double *out) {
    const struct moments *m = &c->moments;
    double *covariance = SCRATCH(ctx, double, (m->d * m->d));
    TRY(ctx->status);
    double rows = tied_covariance(m, covariance);
    if (!cholesky(m->d, covariance))
        return fail(ctx, RADIAL_NUMERIC, "the covariance of the normal scores is singular");
    *out = -rows / 2 * cholesky_log_determinant(m->d, covariance);
    for (size_t j = 0; j < m->k; j++)
        *out -= (double)m->d / 2 * log1p(m->counts[j]);
    return RADIAL_OK;
}

static radial_status estimate_anchored(radial_context *ctx, struct classes *c) {
    const struct moments *m = &c->moments;
    size_t d = m->d;
    size_t size = covariance_size(&c->gaussians);
    for (size_t j = 0; j < m->k; j++) {
        if (!c->moves[j])
            continue;
        double rows = m->counts[j];
        double *covariance = covariance_of(&c->gaussians, j);
        const double *anchor = covariance_of(&c->anchors, j);
        for (size_t i = 0; i < size; i++)
            covariance[i] =
                (m->scatters[j * size + i] + prior_rows(d) * anchor[i]) / (rows + prior_rows(d));
        for (size_t a = 0, i = j * d; a < d; a++, i++) {
            size_t place = m->diagonal ? a : a * d + a;
            c->gaussians.means[i] = (rows * m->means[i] + c->anchors.means[i]) / (rows + 1);
            covariance[place] = fmax(covariance[place], fmin(c->floors[a], anchor[place]));
        }
    }
    return ctx->status;
}

const struct family tied_family = {add_deviances, sum_count,     accumulate,
                                   collect,       estimate_tied, log_evidence};
const struct family anchored_family = {add_deviances, sum_count, accumulate, collect,
                                       estimate_anchored};
