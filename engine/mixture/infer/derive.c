#include "mixture/infer/derive.h"

#include "core/fit.h"
#include "core/linalg.h"
#include "core/options.h"
#include "mixture/model.h"

#include <string.h>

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

void components_place(const struct components *factors, size_t j, size_t count, const double *z,
                      double *x) {
    size_t d = factors->d;
    const double *factor = covariance_of(factors, j);
    const double *mean = factors->means + j * d;
    bool by_blas = !factors->diagonal && d > 2 && count * d * d > 256;
    if (by_blas)
        multiply(count, d, d, 1, z, false, factor, true, 0, x);
    for (size_t t = 0; t < count; t++, z += d, x += d)
        for (size_t a = 0; a < d; a++) {
            double step = by_blas ? x[a] : z[a] * factor[factors->diagonal ? a : a * d + a];
            for (size_t b = 0; b < a && !by_blas && !factors->diagonal; b++)
                step += z[b] * factor[a * d + b];
            x[a] = mean[a] + step;
        }
}

/* Orders the inputs so that the `count` named ones come first, and the rest as they were. */
static radial_status order_inputs(radial_context *ctx, const radial_mixture *mix,
                                  const char *const *names, size_t **order, size_t *count) {
    size_t d = mix->components.d;
    bool *named = SCRATCH(ctx, bool, d);
    *order = SCRATCH(ctx, size_t, d);
    TRY(ctx->status);
    for (*count = 0; names && names[*count]; ++*count) {
        size_t a = 0;
        TRY(choose(ctx, "input", names[*count], mix->names, d, sizeof *mix->names, &a));
        if (named[a])
            return fail(ctx, RADIAL_INVALID, "the input '%.100s' is named twice", names[*count]);
        named[a] = true;
        (*order)[*count] = a;
    }
    for (size_t a = 0, next = *count; a < d; a++)
        if (!named[a])
            (*order)[next++] = a;
    return RADIAL_OK;
}

static radial_status finish(radial_context *ctx, const radial_mixture *from, const size_t *inputs,
                            const struct components *c, const char *method, radial_mixture **out) {
    const char **names = SCRATCH(ctx, const char *, c->d + 1);
    radial_mixture *mix = *out = object_new(ctx, sizeof *mix);
    TRY(ctx->status);
    for (size_t a = 0; a < c->d; a++)
        names[a] = from->names[inputs[a]];
    TRY(schema_of_names(ctx, &mix->object.pool, names, c->d, "x", &mix->inputs));
    TRY(report_unfitted(ctx, &mix->object.pool, method, &mix->report));
    radial_mixture_parameters parameters = components_parameters(c);
    return mixture_finish(ctx, mix, &parameters);
}

static radial_status marginal(radial_context *ctx, const radial_mixture *mix,
                              const char *const *names, radial_mixture **out) {
    size_t *order = NULL;
    size_t count = 0;
    struct components part;
    TRY(order_inputs(ctx, mix, names, &order, &count));
    if (count == 0)
        return fail(ctx, RADIAL_INVALID, "a marginal needs at least one input");
    TRY(components_select(ctx, &mix->components, order, count, &part));
    return finish(ctx, mix, order, &part, "marginal", out);
}

/*
 * With the m given inputs first, let the covariance be L L'. Then u = L_11^-1 (x - mean_1), and the
 * rest have mean mean_2 + L_21 u and covariance L_22 L_22'. `joint` holds L in place of each
 * covariance. Returns the log density of x, but for what all components have in common.
 */
static double condition(const struct components *joint, size_t j, const double *x,
                        const bool *common, double *u, const struct components *rest) {
    size_t d = joint->d;
    size_t m = d - rest->d;
    const double *factor = covariance_of(joint, j);
    double log_density = 0;
    for (size_t a = 0; a < m; a++) {
        double explained = joint->diagonal ? 0 : dot(a, factor + a * d, u);
        double sd = covariance_entry(joint, j, a, a);
        u[a] = common[a] ? 0 : (x[a] - joint->means[j * d + a] - explained) / sd;
        log_density -= u[a] * u[a] / 2 + log(sd);
    }
    for (size_t a = 0; a < rest->d && !joint->diagonal; a++) {
        const double *row = factor + (m + a) * d;
        rest->means[j * rest->d + a] += dot(m, row, u);
        double *covariance = covariance_of(rest, j);
        for (size_t b = 0; b <= a && j < covariance_count(rest); b++)
            covariance[a * rest->d + b] = covariance[b * rest->d + a] =
                dot(b + 1, row + m, factor + (m + b) * d + m);
    }
    return log_density;
}

static radial_status given(radial_context *ctx, const radial_mixture *mix, const char *const *names,
                           const double *values, radial_mixture **out) {
    const struct components *c = &mix->components;
    size_t *order = NULL;
    size_t m = 0;
    TRY(order_inputs(ctx, mix, names, &order, &m));
    if (m == c->d)
        return fail(ctx, RADIAL_INVALID, "every input is given, so none is left to model");
    struct components joint;
    struct components rest;
    bool *common = SCRATCH(ctx, bool, m);
    double *u = SCRATCH(ctx, double, m);
    TRY(components_select(ctx, c, order, c->d, &joint));
    TRY(components_select(ctx, c, order + m, c->d - m, &rest));
    TRY(components_factorise(ctx, &joint));
    for (size_t a = 0; a < m; a++) {
        common[a] = mix->common[order[a]];
        if (!isfinite(values[a]))
            return fail(ctx, RADIAL_INVALID, "the given '%.100s' is missing or infinite", names[a]);
    }
    double top = -INFINITY;
    for (size_t j = 0; j < c->k; j++) {
        rest.weights[j] = log(c->weights[j]) + condition(&joint, j, values, common, u, &rest);
        top = fmax(top, rest.weights[j]);
    }
    if (!isfinite(top))
        return fail(ctx, RADIAL_INVALID, "the given values are too far from every component");
    for (size_t j = 0; j < c->k; j++)
        rest.weights[j] = exp(rest.weights[j] - top);
    return finish(ctx, mix, order + m, &rest, "conditional", out);
}

radial_status radial_mixture_given(radial_context *ctx, const radial_mixture *mix,
                                   const char *const *names, const double *values,
                                   radial_mixture **out) {
    return CALL_MAKING(ctx, out, given(ctx, mix, names, values, out));
}

radial_status radial_mixture_marginal(radial_context *ctx, const radial_mixture *mix,
                                      const char *const *names, radial_mixture **out) {
    return CALL_MAKING(ctx, out, marginal(ctx, mix, names, out));
}
