#include "mixture/model.h"

#include "core/fit.h"
#include "core/options.h"
#include "mixture/clusters.h"
#include "mixture/dates.h"

#include <string.h>

static radial_status check_sizes(radial_context *ctx, const radial_mixture_parameters *p) {
    if (p->k < 1 || p->k > RADIAL_MAX_SIZE)
        return fail(ctx, RADIAL_INVALID, "a mixture must have from 1 to %d components, not %zu",
                    RADIAL_MAX_SIZE, p->k);
    if ((p->inputs < 1 && p->category_count < 1) || p->inputs > RADIAL_MAX_INPUTS)
        return fail(ctx, RADIAL_INVALID, "a mixture must have from 1 to %d inputs, not %zu",
                    RADIAL_MAX_INPUTS, p->inputs);
    if (p->inputs > 0 && (!p->means || !p->covariances))
        return fail(ctx, RADIAL_INVALID, "a mixture needs means and covariances");
    return ctx->status;
}

static radial_status set_weights(radial_context *ctx, const double *weights, struct components *c) {
    double sum = 0;
    for (size_t j = 0; j < c->k; j++) {
        sum += c->weights[j] = weights ? weights[j] : 1;
        if (!(c->weights[j] >= 0))
            return fail(ctx, RADIAL_INVALID, "the weight of component %zu is negative or missing",
                        j + 1);
    }
    if (sum == 0 || isinf(sum))
        return fail(ctx, RADIAL_INVALID, "the weights must have a positive, finite sum");
    /* Weights that sum to 1 but for rounding keep their bits, as a reloaded model must. */
    for (size_t j = 0; j < c->k && fabs(sum - 1) > 1e-11; j++)
        c->weights[j] /= sum;
    return RADIAL_OK;
}

static radial_status symmetrise(radial_context *ctx, struct components *c) {
    size_t d = c->d;
    for (size_t j = 0; j < covariance_count(c) && !c->diagonal; j++) {
        double *s = covariance_of(c, j);
        for (size_t a = 0; a < d; a++)
            for (size_t b = 0; b < a; b++) {
                if (s[a * d + b] != s[b * d + a] &&
                    fabs(s[a * d + b] - s[b * d + a]) >
                        1e-6 * sqrt(s[a * d + a]) * sqrt(s[b * d + b]))
                    return fail(ctx, RADIAL_INVALID,
                                "the covariance of component %zu is not symmetric", j + 1);
                s[b * d + a] = s[a * d + b];
            }
    }
    return RADIAL_OK;
}

static bool is_common(const struct components *c, size_t a) {
    for (size_t j = 0; j < c->k; j++) {
        if (c->means[j * c->d + a] != c->means[a] ||
            covariance_entry(c, j, a, a) != covariance_entry(c, 0, a, a))
            return false;
        for (size_t b = 0; b < c->d && !c->diagonal; b++)
            if (b != a && covariance_entry(c, j, a, b) != 0)
                return false;
    }
    return true;
}

double constant_variance(double value) {
    double sd = 1e-7 * (value == 0 ? 1 : fmin(fmax(fabs(value), 1e-140), 1e150));
    return sd * sd;
}

radial_status mixture_finish(radial_context *ctx, radial_mixture *mix,
                             const radial_mixture_parameters *parameters) {
    struct pool *pool = &mix->object.pool;
    struct components *c = &mix->components;
    TRY(check_sizes(ctx, parameters));
    *c = (struct components){parameters->k, parameters->inputs, .shared = parameters->shared,
                             .diagonal = parameters->diagonal || parameters->inputs == 0,
                             .free_parameters = parameters->free_parameters};
    if (schema_width(mix->inputs) != c->d)
        return fail(ctx, RADIAL_INVALID, "%zu names for %zu inputs", schema_width(mix->inputs),
                    c->d);
    size_t covariance_cells = covariance_count(c) * covariance_size(c);
    mix->heap = ctx->heap;
    mix->names = schema_feature_names(ctx, pool, mix->inputs);
    mix->fields = NEW(ctx, pool, const radial_field *, c->d);
    mix->centre = NEW(ctx, pool, double, c->d);
    mix->deviations = NEW(ctx, pool, double, c->d);
    mix->zeros = NEW(ctx, pool, double, c->k);
    mix->common = NEW(ctx, pool, bool, c->d);
    mix->constant = NEW(ctx, pool, bool, c->d);
    TRY(components_allocate(ctx, pool, c));
    for (size_t i = 0, a = 0; i < mix->inputs.count; i++)
        if (!mix->inputs.fields[i].ignored)
            mix->fields[a++] = &mix->inputs.fields[i];
    TRY(check_finite(ctx, "the means", parameters->means, c->k * c->d));
    TRY(check_finite(ctx, "the covariances", parameters->covariances, covariance_cells));
    TRY(set_weights(ctx, parameters->weights, c));
    if (c->d > 0) {
        memcpy(c->means, parameters->means, c->k * c->d * sizeof *c->means);
        memcpy(c->covariances, parameters->covariances, covariance_cells * sizeof(double));
    }
    TRY(symmetrise(ctx, c));
    TRY(categories_prepare(ctx, pool, parameters, mix->names, &mix->categories));
    if (!c->free_parameters)
        c->free_parameters = components_free_parameters(c) + c->k * mix->categories.free_shares;
    TRY(mixture_form_clusters(ctx, mix, parameters->clusters));
    double weight = 0;
    components_pool(
        &mix->members, 0, mix->members.k,
        &(struct components){1, c->d, &weight, mix->centre, mix->deviations, .diagonal = true}, 0);
    for (size_t a = 0; a < c->d; a++) {
        mix->deviations[a] = sqrt(mix->deviations[a]);
        mix->common[a] = is_common(c, a);
        mix->constant[a] =
            mix->common[a] &&
            fabs(covariance_entry(c, 0, a, a) / constant_variance(c->means[a]) - 1) < 1e-12;
    }
    return density_prepare(ctx, pool, c, mix->centre, &mix->density);
}

/* The text columns follow the numeric ones. */
static radial_status name_inputs(radial_context *ctx, const radial_mixture_parameters *p,
                                 radial_mixture *mix) {
    struct schema schema;
    TRY(schema_of_names(ctx, &ctx->scratch, p->names, p->inputs, "x", &schema));
    radial_field *fields = SCRATCH(ctx, radial_field, p->inputs + p->category_count);
    TRY(ctx->status);
    memcpy(fields, schema.fields, p->inputs * sizeof *fields);
    for (size_t c = 0; c < p->category_count && p->categories; c++)
        fields[schema.count++] = (radial_field){p->categories[c].name, .ignored = true};
    schema.fields = fields;
    return schema_copy(ctx, &mix->object.pool, schema, &mix->inputs);
}

radial_status mixture_new(radial_context *ctx, const radial_mixture_parameters *parameters,
                          const char *method, radial_mixture **out) {
    check_sizes(ctx, parameters);
    radial_mixture *mix = *out = object_new(ctx, sizeof *mix);
    TRY(ctx->status);
    TRY(name_inputs(ctx, parameters, mix));
    TRY(report_unfitted(ctx, &mix->object.pool, method, &mix->report));
    return mixture_finish(ctx, mix, parameters);
}

radial_mixture_parameters components_parameters(const struct components *c) {
    return (radial_mixture_parameters){c->k,       c->d,        NULL,
                                       c->weights, c->means,    c->covariances,
                                       c->shared,  c->diagonal, components_free_parameters(c)};
}

radial_status mixture_match(radial_context *ctx, const radial_mixture *mix,
                            const radial_dataset *data, const struct column ***out) {
    const struct column **columns = *out = SCRATCH(ctx, const struct column *, mix->inputs.count);
    TRY(ctx->status);
    TRY(schema_match(ctx, mix->inputs, data, RADIAL_INPUT, columns));
    for (size_t a = 0; a < mix->components.d; a++)
        columns[a] = columns[mix->fields[a] - mix->inputs.fields];
    return RADIAL_OK;
}

radial_status mixture_view(radial_context *ctx, const radial_mixture *mix,
                           const radial_dataset *data, size_t targets, struct view *view) {
    const struct column **columns = NULL;
    TRY(view_new(ctx, data->rows, mix->components.d, targets, view));
    TRY(mixture_match(ctx, mix, data, &columns));
    for (size_t a = 0; a < view->inputs; a++) {
        if (mix->fields[a]->is_date || field_has_far(mix->fields[a]) ||
            columns[a]->type == RADIAL_TEXT) {
            struct column *numbers = SCRATCH(ctx, struct column, 1);
            TRY(ctx->status);
            TRY(input_numbers(ctx, mix->fields[a], columns[a], data->rows, numbers));
            columns[a] = numbers;
        }
        view->features[a] = plain_feature(columns[a]);
        view->features[a].shift = mix->centre[a];
    }
    return RADIAL_OK;
}

void mute_common_inputs(const radial_mixture *mix, struct view *view) {
    for (size_t a = 0; a < view->inputs; a++)
        if (mix->common[a])
            view->features[a].scale = 0;
}

radial_status radial_mixture_new(radial_context *ctx, const radial_mixture_parameters *parameters,
                                 radial_mixture **out) {
    return CALL_MAKING(ctx, out, mixture_new(ctx, parameters, "given", out));
}

radial_mixture *radial_mixture_retain(const radial_mixture *mix) {
    return object_retain(mix);
}

void radial_mixture_release(radial_mixture *mix) {
    object_release(mix);
}

radial_mixture_parameters radial_mixture_get(const radial_mixture *mix) {
    radial_mixture_parameters parameters = components_parameters(&mix->clusters);
    parameters.names = mix->names;
    parameters.category_count = mix->categories.count;
    parameters.categories = mix->cluster_categories;
    return parameters;
}

radial_mixture_parameters radial_mixture_components(const radial_mixture *mix) {
    radial_mixture_parameters parameters = components_parameters(&mix->components);
    parameters.names = mix->names;
    parameters.clusters = mix->cluster_of;
    parameters.category_count = mix->categories.count;
    parameters.categories = mix->categories.columns;
    return parameters;
}

const radial_field *radial_mixture_inputs(const radial_mixture *mix, size_t *count) {
    *count = mix->inputs.count;
    return mix->inputs.fields;
}

const radial_value *radial_mixture_report(const radial_mixture *mix) {
    return mix->report;
}
