/* The type rbf. */
#include "columns.h"
#include "evaluate.h"
#include "functions.h"
#include "handle.h"
#include "query.h"
#include "values.h"
#include "warps.h"

#include <math.h>

/* The most inputs or outputs of a row that is predicted on the C stack. */
enum { MAX_PLAIN = 256 };

const struct options rbf_options = {radial_rbf_option_table};
const struct options forecast_options = {NULL, {"future"}};

int make_rbf(lua_State *L) {
    if (lua_istable(L, 1))
        return rbf_from_parameters(L);
    struct scope *scope = scope_open(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    radial_rbf_options options = radial_rbf_defaults();
    read_options(scope, 2, &rbf_options, &options);
    scope_check(scope, radial_rbf_fit(scope->ctx, data, &options, push_handle(L, &rbf_type)));
    return 1;
}

/* The target of a classifier; NULL for regression. */
static const radial_field *class_field(const radial_rbf *net) {
    size_t count;
    const radial_field *targets = radial_rbf_targets(net, &count);
    return targets[0].level_count ? targets : NULL;
}

/* An array of rows, or of numbers where the network has one output; nil for NULL. */
static void push_by_output(lua_State *L, const double *values, size_t rows, size_t outputs) {
    if (!values)
        lua_pushnil(L);
    else if (outputs == 1)
        push_numbers(L, values, rows);
    else
        push_matrix(L, values, rows, outputs);
}

static void push_units(struct scope *scope, const void *net) {
    lua_pushinteger(scope->L, (lua_Integer)radial_rbf_get(net).units);
}

static void push_inputs(struct scope *scope, const void *net) {
    size_t count;
    const radial_field *inputs = radial_rbf_inputs(net, &count);
    push_field_names(scope->L, inputs, count);
}

static void push_targets(struct scope *scope, const void *net) {
    size_t count;
    const radial_field *targets = radial_rbf_targets(net, &count);
    push_field_names(scope->L, targets, count);
}

static void push_classes(struct scope *scope, const void *net) {
    lua_State *L = scope->L;
    const radial_field *target = class_field(net);
    if (!target)
        lua_pushnil(L);
    else if (target->levels)
        push_texts(L, target->levels, target->level_count);
    else
        push_wholes(L, target->level_values, target->level_count);
}

static void push_kernel(struct scope *scope, const void *net) {
    lua_pushstring(scope->L, radial_rbf_get(net).kernel);
}

static void push_tail(struct scope *scope, const void *net) {
    lua_pushstring(scope->L, radial_rbf_get(net).tail);
}

static void push_centers(struct scope *scope, const void *net) {
    radial_rbf_parameters p = radial_rbf_get(net);
    push_matrix(scope->L, p.centers, p.units, p.inputs);
}

static void push_widths(struct scope *scope, const void *net) {
    radial_rbf_parameters p = radial_rbf_get(net);
    if (p.widths)
        push_matrix(scope->L, p.widths, p.units, p.inputs);
    else
        lua_pushnil(scope->L);
}

static void push_weights(struct scope *scope, const void *net) {
    radial_rbf_parameters p = radial_rbf_get(net);
    push_by_output(scope->L, p.weights, p.units, p.outputs);
}

static void push_bias(struct scope *scope, const void *net) {
    radial_rbf_parameters p = radial_rbf_get(net);
    push_by_output(scope->L, p.bias, 1, p.outputs);
    if (p.bias)
        lua_rawgeti(scope->L, -1, 1);
}

static void push_slopes(struct scope *scope, const void *net) {
    radial_rbf_parameters p = radial_rbf_get(net);
    push_by_output(scope->L, p.slopes, p.inputs, p.outputs);
}

static void push_origin(struct scope *scope, const void *net) {
    radial_rbf_parameters p = radial_rbf_get(net);
    push_by_output(scope->L, p.origin, p.inputs, 1);
}

static void push_rbf_report(struct scope *scope, const void *net) {
    push_report(scope->L, radial_rbf_report(net));
}

static const radial_dataset *read_inputs(struct scope *scope, const radial_rbf *net) {
    size_t count;
    const radial_field *inputs = radial_rbf_inputs(net, &count);
    return read_query(scope, inputs, count, ANSWER_VALUE);
}

typedef radial_status rbf_query(radial_context *ctx, const radial_rbf *net,
                                const radial_dataset *data, radial_dataset **out);

static int answer(lua_State *L, rbf_query *query, enum answer form) {
    struct scope *scope = scope_open(L, 2);
    const radial_rbf *net = pin_object(scope, 1, &rbf_type);
    const radial_dataset *data = read_inputs(scope, net);
    radial_dataset **result = temporary(scope, &dataset_type);
    scope_check(scope, query(scope->ctx, net, data, result));
    return push_answer(L, *result, form);
}

/* A network is plain if a row goes into it, and the answer comes out, with no encoding. */
static bool is_plain(struct handle *handle) {
    if (handle->plain_inputs)
        return true;
    radial_rbf_parameters p = radial_rbf_get(handle->object);
    size_t count;
    const radial_field *inputs = radial_rbf_inputs(handle->object, &count);
    bool plain = count <= MAX_PLAIN && p.outputs <= MAX_PLAIN && !class_field(handle->object);
    for (size_t j = 0; plain && j < count; j++)
        plain = !inputs[j].ignored && inputs[j].level_count == 0 && !inputs[j].is_date;
    if (plain) {
        handle->plain_inputs = (int)count;
        handle->plain_outputs = (int)p.outputs;
    }
    return plain;
}

/* False unless the row is all finite numbers. No Lua code can run here, so nothing is pinned. */
static bool read_plain_row(lua_State *L, const struct handle *handle, double *x) {
    size_t length = lua_rawlen(L, 2), count = (size_t)handle->plain_inputs;
    if (length ? length != count : lua_getmetatable(L, 2))
        return false;
    const radial_field *inputs = length ? NULL : radial_rbf_inputs(handle->object, &count);
    for (size_t j = 0; j < count; j++) {
        int type =
            inputs ? lua_getfield(L, 2, inputs[j].name) : lua_rawgeti(L, 2, (lua_Integer)j + 1);
        x[j] = lua_tonumber(L, -1);
        lua_pop(L, 1);
        if (type != LUA_TNUMBER || !isfinite(x[j]))
            return false;
    }
    return true;
}

static int predict(lua_State *L) {
    if (!lua_isnoneornil(L, 3))
        return rbf_decide(L);
    struct handle *handle = check_handle(L, 1, &rbf_type);
    double x[MAX_PLAIN], y[MAX_PLAIN];
    if (!lua_istable(L, 2) || !is_plain(handle) || !read_plain_row(L, handle, x))
        return answer(L, radial_rbf_predict, ANSWER_VALUE);
    radial_rbf_predict_row(handle->object, x, y);
    if (handle->plain_outputs == 1)
        lua_pushnumber(L, y[0]);
    else
        push_numbers(L, y, (size_t)handle->plain_outputs);
    return 1;
}

static int probabilities(lua_State *L) {
    return answer(L, radial_rbf_probabilities, ANSWER_NAMED);
}

static int interval(lua_State *L) {
    struct scope *scope = scope_open(L, 3);
    const radial_rbf *net = pin_object(scope, 1, &rbf_type);
    const radial_dataset *data = read_inputs(scope, net);
    double level = luaL_optnumber(L, 3, 0.95);
    radial_dataset **result = temporary(scope, &dataset_type);
    scope_check(scope, radial_rbf_interval(scope->ctx, net, data, level, result));
    return push_answer(L, *result, ANSWER_NAMED);
}

static int forecast(lua_State *L) {
    struct scope *scope = scope_open(L, 4);
    const radial_rbf *net = pin_object(scope, 1, &rbf_type);
    const radial_dataset *series = pin_object(scope, 2, &dataset_type), *future = NULL;
    size_t steps = read_size(L, 3, "the number of steps", 1, MAX_ROWS);
    read_options(scope, 4, &forecast_options, NULL);
    if (get_field(L, 4, "future") != LUA_TNIL) {
        if (!test_handle(L, -1, &dataset_type))
            raise_expected(L, -1, "option 'future'", "a dataset");
        future = pin_object(scope, -1, &dataset_type);
    }
    scope_check(scope, radial_rbf_forecast(scope->ctx, net, series, steps, future,
                                           push_handle(L, &dataset_type)));
    return 1;
}

static void describe(struct scope *scope, const void *net) {
    lua_State *L = scope->L;
    radial_rbf_parameters p = radial_rbf_get(net);
    push_inputs(scope, net);
    const char *inputs = abridge_names(L);
    push_targets(scope, net);
    const char *targets = abridge_names(L);
    if (class_field(net))
        targets = lua_pushfstring(L, "%s (%I classes)", targets, (lua_Integer)p.outputs);
    lua_pushfstring(L, "%I %s unit%s from %s to %s; method %s", (lua_Integer)p.units, p.kernel,
                    p.units == 1 ? "" : "s", inputs, targets, method_of(radial_rbf_report(net)));
}

static void *retain(const void *net) {
    return radial_rbf_retain(net);
}

static void release(void *net) {
    radial_rbf_release(net);
}

static const luaL_Reg methods[] = {{"predict", predict},           {"probabilities", probabilities},
                                   {"interval", interval},         {"gradient", rbf_gradient},
                                   {"unseen", rbf_unseen},         {"outlying", rbf_outlying},
                                   {"forecast", forecast},         {"evaluate", rbf_evaluate},
                                   {"thresholds", rbf_thresholds}, {"importance", rbf_importance},
                                   {"effect", rbf_effect},         {"save", model_save},
                                   {"export", model_export},       {0}};

static const struct field fields[] = {{"units", push_units},
                                      {"inputs", push_inputs},
                                      {"targets", push_targets},
                                      {"classes", push_classes},
                                      {"kernel", push_kernel},
                                      {"tail", push_tail},
                                      {"centers", push_centers},
                                      {"widths", push_widths},
                                      {"weights", push_weights},
                                      {"bias", push_bias},
                                      {"slopes", push_slopes},
                                      {"origin", push_origin},
                                      {"features", push_features},
                                      {"ranges", push_ranges},
                                      {"warps", push_warps},
                                      {"report", push_rbf_report},
                                      {0}};

const struct type rbf_type = {"rbf", retain, release, methods, fields, describe};
