#include "mixture/components.h"

#include "core/linalg.h"

#include <string.h>

enum { LEAST_BLAS_WORK = 256 }; /* multiply-adds that repay a call */

radial_status components_allocate(radial_context *ctx, struct pool *pool, struct components *c) {
    c->weights = NEW(ctx, pool, double, c->k);
    c->means = NEW(ctx, pool, double, c->k * c->d);
    c->covariances = NEW(ctx, pool, double, covariance_count(c) * covariance_size(c));
    return ctx->status;
}

size_t components_free_parameters(const struct components *c) {
    size_t each = c->diagonal ? c->d : c->d * (c->d + 1) / 2;
    return c->free_parameters ? c->free_parameters
                              : c->k * (1 + c->d) - 1 + covariance_count(c) * each;
}

radial_status components_of_centres(radial_context *ctx, const struct view *view, size_t k,
                                    const double *means, double error, struct components *out) {
    size_t d = view->inputs;
    *out =
        (struct components){k, d, .shared = true, .diagonal = true, .free_parameters = k * d + 1};
    TRY(components_allocate(ctx, &ctx->scratch, out));
    memcpy(out->means, means, k * d * sizeof *means);
    double spread = dot(k * d, means, means) / (double)(k * d); /* the view is centred */
    double variance = error / view->weight / (double)d;
    if (variance < 1e-26 * spread) /* only rounding: every row is a centre */
        variance = 1e-12 * spread;
    for (size_t j = 0; j < k; j++)
        out->weights[j] = 1 / (double)k;
    for (size_t a = 0; a < d; a++)
        out->covariances[a] = variance > 0 ? variance : 1;
    return RADIAL_OK;
}

radial_status components_select(radial_context *ctx, const struct components *c,
                                const size_t *inputs, size_t count, struct components *out) {
    *out = (struct components){c->k, count, .shared = c->shared, .diagonal = c->diagonal};
    TRY(components_allocate(ctx, &ctx->scratch, out));
    memcpy(out->weights, c->weights, c->k * sizeof *c->weights);
    for (size_t j = 0; j < c->k; j++)
        for (size_t a = 0; a < count; a++)
            out->means[j * count + a] = c->means[j * c->d + inputs[a]];
    double *cell = out->covariances;
    for (size_t j = 0; j < covariance_count(c); j++)
        for (size_t a = 0; a < (c->diagonal ? 1 : count); a++) {
            const double *row = covariance_of(c, j) + (c->diagonal ? 0 : inputs[a] * c->d);
            for (size_t b = 0; b < count; b++)
                *cell++ = row[inputs[b]];
        }
    return RADIAL_OK;
}

radial_status components_factorise(radial_context *ctx, struct components *c) {
    for (size_t j = 0; j < covariance_count(c); j++) {
        double *covariance = covariance_of(c, j);
        for (size_t a = 0; a < c->d && c->diagonal; a++)
            covariance[a] = sqrt(covariance[a]);
        if (!c->diagonal && !cholesky(c->d, covariance))
            return fail(ctx, RADIAL_NUMERIC, "the covariance of component %zu is all but singular",
                        j + 1);
    }
    return check_cancelled(ctx);
}

void components_place(const struct components *factors, size_t j, size_t count, double *x) {
    size_t d = factors->d;
    const double *factor = covariance_of(factors, j);
    const double *mean = factors->means + j * d;
    if (!factors->diagonal && d > 2 && count * d * d > LEAST_BLAS_WORK) {
        times_lower_transposed(count, d, factor, x);
        for (size_t t = 0; t < count; t++, x += d)
#pragma omp simd
            for (size_t a = 0; a < d; a++)
                x[a] += mean[a];
        return;
    }
    for (size_t a = d; a-- > 0;) {
        double sd = covariance_entry(factors, j, a, a);
        for (size_t t = 0; t < count; t++)
            x[t * d + a] = mean[a] + x[t * d + a] * sd;
        for (size_t b = 0; b < a && !factors->diagonal; b++)
            for (size_t t = 0; t < count; t++)
                x[t * d + a] += x[t * d + b] * factor[a * d + b];
    }
}
