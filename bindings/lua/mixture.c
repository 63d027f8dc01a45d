/* The type mixture. */
#include "functions.h"
#include "handle.h"
#include "query.h"
#include "values.h"

#include <string.h>

const struct options mixture_options = {radial_mixture_option_table};

static const radial_option seed_table[] = {{"seed", RADIAL_OPTION_SEED, 0}, {0}};
const struct options sample_options = {seed_table};

int make_mixture(lua_State *L) {
    if (lua_istable(L, 1))
        return mixture_from_parameters(L);
    struct scope *scope = scope_open(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    radial_mixture_options options = radial_mixture_defaults();
    read_options(scope, 2, &mixture_options, &options);
    scope_check(scope,
                radial_mixture_fit(scope->ctx, data, &options, push_handle(L, &mixture_type)));
    return 1;
}

static void push_k(struct scope *scope, const void *mix) {
    lua_pushinteger(scope->L, (lua_Integer)radial_mixture_get(mix).k);
}

static void push_inputs(struct scope *scope, const void *mix) {
    size_t count;
    const radial_field *fields = radial_mixture_inputs(mix, &count);
    push_field_names(scope->L, fields, count);
}

static void push_weights(struct scope *scope, const void *mix) {
    radial_mixture_parameters p = radial_mixture_get(mix);
    push_numbers(scope->L, p.weights, p.k);
}

static void push_means(struct scope *scope, const void *mix) {
    radial_mixture_parameters p = radial_mixture_get(mix);
    push_matrix(scope->L, p.means, p.k, p.inputs);
}

static void push_covariances(struct scope *scope, const void *mix) {
    radial_mixture_parameters p = radial_mixture_get(mix);
    size_t d = p.inputs, size = p.diagonal ? d : d * d;
    double *full = memset(SCOPE_NEW(scope, double, d, d), 0, d * d * sizeof(double));
    push_array(scope->L, p.k);
    for (size_t c = 0; c < p.k; c++) {
        const double *stored = p.covariances + (p.shared ? 0 : c * size);
        for (size_t j = 0; p.diagonal && j < d; j++)
            full[j * d + j] = stored[j];
        push_matrix(scope->L, p.diagonal ? full : stored, d, d);
        lua_rawseti(scope->L, -2, (lua_Integer)c + 1);
    }
}

static void push_mixture_report(struct scope *scope, const void *mix) {
    push_report(scope->L, radial_mixture_report(mix));
}

typedef radial_status mixture_query(radial_context *ctx, const radial_mixture *mix,
                                    const radial_dataset *data, radial_dataset **out);

static int answer(lua_State *L, mixture_query *query, enum answer form) {
    struct scope *scope = scope_open(L, 2);
    const radial_mixture *mix = pin_object(scope, 1, &mixture_type);
    size_t count;
    const radial_field *fields = radial_mixture_inputs(mix, &count);
    const radial_dataset *data = read_query(scope, fields, count, form);
    radial_dataset **result = temporary(scope, &dataset_type);
    scope_check(scope, query(scope->ctx, mix, data, result));
    return push_answer(L, *result, form);
}

static int assign(lua_State *L) {
    return answer(L, radial_mixture_assign, ANSWER_VALUE);
}

static int posterior(lua_State *L) {
    return answer(L, radial_mixture_posterior, ANSWER_ARRAY);
}

static int log_density(lua_State *L) {
    return answer(L, radial_mixture_log_density, ANSWER_VALUE);
}

static int tail_probability(lua_State *L) {
    return answer(L, radial_mixture_tail_probability, ANSWER_VALUE);
}

static int impute(lua_State *L) {
    return answer(L, radial_mixture_impute, ANSWER_ROW);
}

static int evaluate(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_mixture *mix = pin_object(scope, 1, &mixture_type);
    const radial_dataset *data = pin_object(scope, 2, &dataset_type);
    radial_mixture_scores scores;
    scope_check(scope, radial_mixture_evaluate(scope->ctx, mix, data, &scores));
    lua_createtable(L, 0, 9);
    set_number(L, "log_likelihood", scores.log_likelihood);
    set_number(L, "harmony", scores.harmony);
    set_number(L, "bic", scores.bic);
    set_number(L, "aic", scores.aic);
    set_number(L, "icl", scores.icl);
    set_number(L, "within", scores.within);
    set_number(L, "between", scores.between);
    set_number(L, "sphericity", scores.sphericity);
    set_number(L, "ari", scores.ari);
    return 1;
}

static int scatter(lua_State *L) {
    static const char *const names[] = {"total", "within", "between"};
    struct scope *scope = scope_open(L, 2);
    const radial_mixture *mix = pin_object(scope, 1, &mixture_type);
    const radial_dataset *data = pin_object(scope, 2, &dataset_type);
    size_t d = radial_mixture_get(mix).inputs, size = d * d;
    double *sums = SCOPE_NEW(scope, double, COUNT_OF(names), size);
    scope_check(scope,
                radial_mixture_scatter(scope->ctx, mix, data, sums, sums + size, sums + 2 * size));
    lua_createtable(L, 0, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        push_matrix(L, sums + i * size, d, d);
        lua_setfield(L, -2, names[i]);
    }
    return 1;
}

static int sample(lua_State *L) {
    struct scope *scope = scope_open(L, 3);
    const radial_mixture *mix = pin_object(scope, 1, &mixture_type);
    size_t rows = read_size(L, 2, "the number of rows", 1, MAX_ROWS);
    uint64_t seed = 1;
    read_options(scope, 3, &sample_options, &seed);
    scope_check(scope,
                radial_mixture_sample(scope->ctx, mix, rows, seed, push_handle(L, &dataset_type)));
    return 1;
}

static int given(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_mixture *mix = pin_object(scope, 1, &mixture_type);
    size_t count;
    const char **names = read_keys(scope, 2, "the given values", &count);
    double *values = SCOPE_NEW(scope, double, count, 1);
    for (size_t i = 0; i < count; i++) {
        if (get_field(L, 2, names[i]) != LUA_TNUMBER)
            raise_expected(L, -2, lua_pushfstring(L, "the given '%s'", names[i]), "a number");
        values[i] = lua_tonumber(L, -1);
        lua_pop(L, 1);
    }
    scope_check(
        scope, radial_mixture_given(scope->ctx, mix, names, values, push_handle(L, &mixture_type)));
    return 1;
}

static int marginal(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_mixture *mix = pin_object(scope, 1, &mixture_type);
    size_t count;
    const char **names = read_texts(scope, 2, "an input's name", &count);
    scope_check(scope,
                radial_mixture_marginal(scope->ctx, mix, names, push_handle(L, &mixture_type)));
    return 1;
}

static void describe(struct scope *scope, const void *mix) {
    size_t k = radial_mixture_get(mix).k;
    push_inputs(scope, mix);
    lua_pushfstring(scope->L, "%I component%s over %s; method %s", (lua_Integer)k,
                    k == 1 ? "" : "s", abridge_names(scope->L),
                    method_of(radial_mixture_report(mix)));
}

static void *retain(const void *mix) {
    return radial_mixture_retain(mix);
}

static void release(void *mix) {
    radial_mixture_release(mix);
}

static const luaL_Reg methods[] = {{"assign", assign},
                                   {"posterior", posterior},
                                   {"log_density", log_density},
                                   {"tail_probability", tail_probability},
                                   {"impute", impute},
                                   {"evaluate", evaluate},
                                   {"scatter", scatter},
                                   {"sample", sample},
                                   {"given", given},
                                   {"marginal", marginal},
                                   {"save", model_save},
                                   {"export", model_export},
                                   {0}};

static const struct field fields[] = {{"k", push_k},
                                      {"inputs", push_inputs},
                                      {"weights", push_weights},
                                      {"means", push_means},
                                      {"covariances", push_covariances},
                                      {"report", push_mixture_report},
                                      {0}};

const struct type mixture_type = {"mixture", retain, release, methods, fields, describe};
