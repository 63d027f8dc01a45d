/*
 * Marginal and conditional mixtures. Given x, component j has the weight w_j N(x | mean_1, S_11),
 * the mean mean_2 + S_21 S_11^-1 (x - mean_1) and the covariance S_22 - S_21 S_11^-1 S_12.
 */
#include "core/fit.h"
#include "core/linalg.h"
#include "core/options.h"
#include "features/dates.h"
#include "mixture/model.h"

#include <string.h>

/* The columns that a call names. */
struct selection {
    size_t *order;  /* the named inputs, then the rest as they were */
    size_t *places; /* of the named inputs among the names */
    size_t count;   /* of the named inputs */
    size_t *texts;  /* for each text column its place among the names, from 1; 0 if not named */
};

static radial_status select_columns(radial_context *ctx, const radial_mixture *mix,
                                    const char *const *names, struct selection *out) {
    size_t d = mix->components.d;
    size_t all = d + mix->categories.count;
    const char **known = SCRATCH(ctx, const char *, all);
    size_t *named = SCRATCH(ctx, size_t, all);
    *out = (struct selection){SCRATCH(ctx, size_t, d), SCRATCH(ctx, size_t, d)};
    TRY(ctx->status);
    out->texts = named + d;
    for (size_t a = 0; a < all; a++)
        known[a] = a < d ? mix->names[a] : mix->categories.columns[a - d].name;
    for (size_t i = 0; names && names[i]; i++) {
        size_t a = 0;
        TRY(choose(ctx, "input", names[i], known, all, sizeof *known, &a));
        if (named[a])
            return fail(ctx, RADIAL_INVALID, "the input '%.100s' is named twice", names[i]);
        named[a] = i + 1;
        if (a < d) {
            out->places[out->count] = i;
            out->order[out->count++] = a;
        }
    }
    for (size_t a = 0, next = out->count; a < d; a++)
        if (!named[a])
            out->order[next++] = a;
    return RADIAL_OK;
}

/* Keeps the text columns that were named, or else those that were not. */
static radial_status finish(radial_context *ctx, const radial_mixture *from,
                            const struct selection *selection, bool named,
                            const struct components *c, radial_mixture **out) {
    const size_t *inputs = selection->order + (named ? 0 : selection->count);
    const char **names = SCRATCH(ctx, const char *, c->d + 1);
    radial_category *texts = SCRATCH(ctx, radial_category, from->categories.count);
    TRY(ctx->status);
    radial_mixture_parameters p = components_parameters(c);
    p.free_parameters = 0;
    p.clusters = from->cluster_of;
    p.categories = texts;
    p.names = names;
    for (size_t a = 0; a < c->d; a++)
        names[a] = from->names[inputs[a]];
    for (size_t i = 0; i < from->categories.count; i++)
        if ((selection->texts[i] > 0) == named)
            texts[p.category_count++] = from->categories.columns[i];
    if (c->d + p.category_count == 0)
        return fail(ctx, RADIAL_INVALID,
                    named ? "a marginal needs at least one input"
                          : "every input is given, so none is left to model");
    TRY(mixture_new(ctx, &p, named ? "marginal" : "conditional", out));
    for (size_t a = 0; a < c->d; a++) {
        radial_field *field = &(*out)->inputs.fields[a];
        field->is_date = from->fields[inputs[a]]->is_date;
        field->date_order = from->fields[inputs[a]]->date_order;
        field->zone = from->fields[inputs[a]]->zone;
        field->far_below = from->fields[inputs[a]]->far_below;
        field->far_above = from->fields[inputs[a]]->far_above;
    }
    return RADIAL_OK;
}

static radial_status marginal(radial_context *ctx, const radial_mixture *mix,
                              const char *const *names, radial_mixture **out) {
    struct selection selection;
    struct components part;
    TRY(select_columns(ctx, mix, names, &selection));
    TRY(components_select(ctx, &mix->components, selection.order, selection.count, &part));
    return finish(ctx, mix, &selection, true, &part, out);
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

/* Adds the log probabilities of the given levels to each component's entry. */
static radial_status weigh_levels(radial_context *ctx, const radial_mixture *mix,
                                  const struct selection *selection, const char *const *levels,
                                  double *log_weights) {
    const struct categories *categories = &mix->categories;
    size_t k = mix->components.k;
    for (size_t c = 0; c < categories->count; c++) {
        if (!selection->texts[c])
            continue;
        const char *level = levels ? levels[selection->texts[c] - 1] : NULL;
        if (!level)
            return fail(ctx, RADIAL_INVALID, "the given '%.100s' must be a text",
                        categories->columns[c].name);
        const radial_category *column = &categories->columns[c];
        size_t l = category_slot(categories, c, level) - categories->first_slots[c];
        if (l == column->level_count)
            return choose(ctx, "level", level, column->levels, l, sizeof level, &l);
        for (size_t j = 0; j < k; j++)
            log_weights[j] -=
                categories->deviances[(categories->first_slots[c] + l) * slot_width(k) + j] / 2;
    }
    return RADIAL_OK;
}

static radial_status read_given(radial_context *ctx, const radial_field *field, double value,
                                const char *text, double *out) {
    *out = !text ? value : field->is_date ? radial_field_value(field, text) : NAN;
    if (!text && field->is_date && !isnan(date_of_number(value)))
        *out = date_of_number(value) / DAY_SECONDS;
    if (isfinite(*out))
        return RADIAL_OK;
    return fail(ctx, RADIAL_INVALID, "the given '%.100s' %s", field->name,
                !text            ? "is missing or infinite"
                : field->is_date ? "must be a date"
                                 : "must be a number");
}

static radial_status given(radial_context *ctx, const radial_mixture *mix, const char *const *names,
                           const double *values, const char *const *levels, radial_mixture **out) {
    const struct components *c = &mix->components;
    struct selection selection;
    TRY(select_columns(ctx, mix, names, &selection));
    size_t m = selection.count;
    struct components joint;
    struct components rest;
    bool *common = SCRATCH(ctx, bool, m);
    double *x = SCRATCH(ctx, double, 2 * m);
    TRY(components_select(ctx, c, selection.order, c->d, &joint));
    TRY(components_select(ctx, c, selection.order + m, c->d - m, &rest));
    TRY(components_factorise(ctx, &joint));
    for (size_t a = 0; a < m; a++) {
        size_t place = selection.places[a];
        common[a] = mix->common[selection.order[a]];
        TRY(read_given(ctx, mix->fields[selection.order[a]], values[place],
                       levels ? levels[place] : NULL, &x[a]));
    }
    for (size_t j = 0; j < c->k; j++)
        rest.weights[j] = log(c->weights[j]) + condition(&joint, j, x, common, x + m, &rest);
    TRY(weigh_levels(ctx, mix, &selection, levels, rest.weights));
    double top = -INFINITY;
    for (size_t j = 0; j < mix->members.k; j++)
        top = fmax(top, rest.weights[j]);
    if (!isfinite(top))
        return fail(ctx, RADIAL_INVALID, "the given values are too far from every component");
    /* Even where the background takes nearly all, the clusters keep their proportions. */
    for (size_t j = 0; j < c->k; j++)
        rest.weights[j] = exp(fmin(rest.weights[j] - top, 100));
    return finish(ctx, mix, &selection, false, &rest, out);
}

radial_status radial_mixture_given(radial_context *ctx, const radial_mixture *mix,
                                   const char *const *names, const double *values,
                                   radial_mixture **out) {
    return CALL_MAKING(ctx, out, given(ctx, mix, names, values, NULL, out));
}

radial_status radial_mixture_given_levels(radial_context *ctx, const radial_mixture *mix,
                                          const char *const *names, const double *values,
                                          const char *const *levels, radial_mixture **out) {
    return CALL_MAKING(ctx, out, given(ctx, mix, names, values, levels, out));
}

radial_status radial_mixture_marginal(radial_context *ctx, const radial_mixture *mix,
                                      const char *const *names, radial_mixture **out) {
    return CALL_MAKING(ctx, out, marginal(ctx, mix, names, out));
}
