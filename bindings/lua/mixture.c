/* The type mixture. */
#include "evaluate.h"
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

/* `full` is a clear matrix, or one that an earlier call has used. */
static void push_covariance(lua_State *L, const radial_mixture_parameters *p, size_t c,
                            double *full) {
    size_t d = p->inputs, size = p->diagonal ? d : d * d;
    const double *stored = p->covariances + (p->shared ? 0 : c * size);
    for (size_t j = 0; p->diagonal && j < d; j++)
        full[j * d + j] = stored[j];
    push_matrix(L, p->diagonal ? full : stored, d, d);
}

static double *clear_matrix(struct scope *scope, size_t d) {
    return memset(SCOPE_NEW(scope, double, d, d), 0, d * d * sizeof(double));
}

static void push_covariances(struct scope *scope, const void *mix) {
    radial_mixture_parameters p = radial_mixture_get(mix);
    double *full = clear_matrix(scope, p.inputs);
    push_array(scope->L, p.k);
    for (size_t c = 0; c < p.k; c++) {
        push_covariance(scope->L, &p, c, full);
        lua_rawseti(scope->L, -2, (lua_Integer)c + 1);
    }
}

static void push_shares(lua_State *L, const radial_category *category, size_t c) {
    lua_createtable(L, 0, (int)category->level_count);
    for (size_t l = 0; l < category->level_count; l++)
        set_number(L, category->levels[l], category->shares[c * category->level_count + l]);
}

static void push_categories(struct scope *scope, const void *mix) {
    lua_State *L = scope->L;
    radial_mixture_parameters p = radial_mixture_get(mix);
    lua_createtable(L, 0, (int)p.category_count);
    for (size_t i = 0; i < p.category_count; i++) {
        push_array(L, p.k);
        for (size_t c = 0; c < p.k; c++) {
            push_shares(L, &p.categories[i], c);
            lua_rawseti(L, -2, (lua_Integer)c + 1);
        }
        lua_setfield(L, -2, p.categories[i].name);
    }
}

static void push_components(struct scope *scope, const void *mix) {
    lua_State *L = scope->L;
    radial_mixture_parameters p = radial_mixture_components(mix);
    double *full = clear_matrix(scope, p.inputs);
    push_array(L, p.k);
    for (size_t c = 0; c < p.k; c++) {
        lua_createtable(L, 0, 6);
        if (p.clusters[c] > 0)
            set_count(L, "cluster", p.clusters[c]);
        lua_pushboolean(L, p.clusters[c] == 0);
        lua_setfield(L, -2, "background");
        set_number(L, "weight", p.weights[c]);
        push_numbers(L, p.means + c * p.inputs, p.inputs);
        lua_setfield(L, -2, "mean");
        push_covariance(L, &p, c, full);
        lua_setfield(L, -2, "covariance");
        lua_createtable(L, 0, (int)p.category_count);
        for (size_t i = 0; i < p.category_count; i++) {
            push_shares(L, &p.categories[i], c);
            lua_setfield(L, -2, p.categories[i].name);
        }
        lua_setfield(L, -2, "categories");
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
}

static void push_mixture_report(struct scope *scope, const void *mix) {
    push_report(scope->L, radial_mixture_report(mix));
}

typedef radial_status mixture_query(radial_context *ctx, const radial_mixture *mix,
                                    const radial_dataset *data, radial_dataset **out);

/* The fields of the one row at index 2. It may lack the text columns: an array all of them, and a
 * record any, unless they are to be filled in. */
static const radial_field *fields_of_row(struct scope *scope, const radial_mixture *mix,
                                         enum answer form, size_t *count) {
    lua_State *L = scope->L;
    const radial_field *inputs = radial_mixture_inputs(mix, count);
    radial_mixture_parameters p = radial_mixture_get(mix);
    if (p.category_count == 0 || !asks_about_one_row(L))
        return inputs;
    size_t length = lua_istable(L, 2) ? lua_rawlen(L, 2) : 1;
    if (length > 0 && length == p.inputs)
        return inputs;
    radial_field *fields = SCOPE_NEW(scope, radial_field, *count + p.category_count, 1);
    memcpy(fields, inputs, *count * sizeof *fields);
    size_t present = p.inputs;
    for (size_t i = 0; i < p.category_count; i++) {
        const char *name = p.categories[i].name;
        size_t place = 0;
        while (place < *count && strcmp(fields[place].name, name) != 0)
            place++;
        bool absent = get_field(L, 2, name) == LUA_TNIL && length == 0 && form != ANSWER_ROW;
        lua_pop(L, 1);
        fields[place] = (radial_field){name, .ignored = absent};
        *count += place == *count;
        present += !absent;
    }
    if (present == 0)
        raise_error(L, "the row has none of the model's columns, such as '%s'",
                    p.categories[0].name);
    return fields;
}

static int answer(lua_State *L, mixture_query *query, enum answer form) {
    struct scope *scope = scope_open(L, 2);
    const radial_mixture *mix = pin_object(scope, 1, &mixture_type);
    size_t count;
    const radial_field *fields = fields_of_row(scope, mix, form, &count);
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

static int anomaly(lua_State *L) {
    return answer(L, radial_mixture_anomaly, ANSWER_VALUE);
}

static int blame(lua_State *L) {
    return answer(L, radial_mixture_blame, ANSWER_VALUE);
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
    const char **levels = SCOPE_NEW(scope, const char *, count, 1);
    for (size_t i = 0; i < count; i++) {
        int type = get_field(L, 2, names[i]);
        if (type != LUA_TNUMBER && type != LUA_TSTRING)
            raise_expected(L, -2, lua_pushfstring(L, "the given '%s'", names[i]),
                           "a number or a level");
        values[i] = lua_tonumber(L, -1);
        levels[i] = type == LUA_TSTRING ? read_text(scope, -1, "a level") : NULL;
        lua_pop(L, 1);
    }
    scope_check(scope, radial_mixture_given_levels(scope->ctx, mix, names, values, levels,
                                                   push_handle(L, &mixture_type)));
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
    lua_State *L = scope->L;
    radial_mixture_parameters p = radial_mixture_get(mix);
    size_t components = radial_mixture_components(mix).k;
    const char *size =
        components > p.k
            ? lua_pushfstring(L, "%I cluster%s (%I components)", (lua_Integer)p.k,
                              p.k == 1 ? "" : "s", (lua_Integer)components)
            : lua_pushfstring(L, "%I component%s", (lua_Integer)p.k, p.k == 1 ? "" : "s");
    push_inputs(scope, mix);
    for (size_t i = 0; i < p.category_count; i++) {
        lua_pushstring(L, p.categories[i].name);
        lua_rawseti(L, -2, (lua_Integer)(p.inputs + i) + 1);
    }
    lua_pushfstring(L, "%s over %s; method %s", size, abridge_names(L),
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
                                   {"anomaly", anomaly},
                                   {"blame", blame},
                                   {"impute", impute},
                                   {"evaluate", evaluate},
                                   {"describe", mixture_describe},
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
                                      {"components", push_components},
                                      {"categories", push_categories},
                                      {"report", push_mixture_report},
                                      {0}};

const struct type mixture_type = {"mixture", retain, release, methods, fields, describe};
