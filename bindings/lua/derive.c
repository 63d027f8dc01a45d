/* The methods of a dataset that change its columns or join it to another. */
#include "cells.h"
#include "functions.h"
#include "handle.h"
#include "roles.h"
#include "values.h"

const struct options with_options = {NULL, {ROLE_OPTIONS}};

static const radial_option lag_table[] = {
    {"horizon", RADIAL_OPTION_SIZE, offsetof(radial_lag_options, horizon), 1, 1, MAX_ROWS}, {0}};
const struct options lagged_options = {lag_table, {"lags", "target"}};

int dataset_with(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    luaL_checktype(L, 2, LUA_TTABLE);
    read_options(scope, 2, &with_options, NULL);
    push_with_roles(scope, data, 2);
    return 1;
}

int dataset_append(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    const radial_dataset *more = pin_object(scope, 2, &dataset_type);
    scope_check(scope,
                radial_dataset_append(scope->ctx, data, more, push_handle(L, &dataset_type)));
    return 1;
}

/* Pushes the array of what the function on top returns for each row. */
static void push_computed(struct scope *scope, const radial_dataset *data, const char *name) {
    lua_State *L = scope->L;
    int function = lua_gettop(L);
    push_column_names(L, data);
    push_array(L, radial_row_count(data));
    for (size_t i = 0; i < radial_row_count(data); i++) {
        call_with_row(scope, function, data, i, function + 1);
        if (lua_isnil(L, -1))
            raise_error(L, "the function for '%s' returned nil for row %I (use 0/0 for missing)",
                        name, (lua_Integer)i + 1);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

/* The dataset and column that the function, array or dataset on top stands for. */
static const radial_dataset *read_addition(struct scope *scope, const radial_dataset *data,
                                           const char *name, size_t *column) {
    lua_State *L = scope->L;
    int value = lua_gettop(L);
    *column = 0;
    if (lua_isfunction(L, value))
        push_computed(scope, data, name);
    if (lua_istable(L, -1))
        return read_column(scope, -1, name, radial_row_count(data));
    if (!test_handle(L, value, &dataset_type))
        raise_expected(L, value, lua_pushfstring(L, "column '%s'", name),
                       "a function, an array or a dataset");
    const radial_dataset *other = pin_object(scope, value, &dataset_type);
    if (radial_column_count(other) > 1)
        scope_check(scope, radial_column_find(scope->ctx, other, name, column));
    return other;
}

int dataset_add(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    if (test_handle(L, 2, &dataset_type)) {
        const radial_dataset *other = pin_object(scope, 2, &dataset_type);
        scope_check(scope,
                    radial_dataset_join(scope->ctx, data, other, push_handle(L, &dataset_type)));
        return 1;
    }
    size_t count, column;
    const char **names = read_keys(scope, 2, "the new columns", &count);
    radial_dataset **result = temporary(scope, &dataset_type);
    *result = radial_dataset_retain(data);
    for (size_t j = 0; j < count; j++) {
        get_field(L, 2, names[j]);
        const radial_dataset *other = read_addition(scope, data, names[j], &column);
        radial_dataset *before = *result;
        radial_status status =
            radial_dataset_add(scope->ctx, before, names[j], other, column, result);
        radial_dataset_release(before);
        scope_check(scope, status);
        lua_settop(L, scope->index);
    }
    push_object(L, &dataset_type, *result);
    return 1;
}

/* The list on top; `true` leaves the choice to the engine. */
static radial_lags read_lags(struct scope *scope, const char *column) {
    lua_State *L = scope->L;
    if (lua_isboolean(L, -1) && lua_toboolean(L, -1))
        return (radial_lags){.column = column};
    size_t count = read_length(L, -1, "a list of lags");
    if (count == 0)
        raise_error(L, "a list of lags is empty");
    size_t *lags = SCOPE_NEW(scope, size_t, count, 1);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, -1, (lua_Integer)i + 1);
        lags[i] = read_size(L, -1, "a lag", 0, MAX_ROWS);
        lua_pop(L, 1);
    }
    return (radial_lags){column, lags, count};
}

/* From the table on top, which is keyed by column. The inputs follow the order of the columns. */
static void read_lags_by_column(struct scope *scope, const radial_dataset *data,
                                radial_lag_options *options) {
    lua_State *L = scope->L;
    size_t count, column, columns = radial_column_count(data);
    const char **names = read_keys(scope, -1, "option 'lags'", &count);
    if (count == 0)
        raise_error(L, "option 'lags' is empty");
    for (size_t i = 0; i < count; i++)
        scope_check(scope, radial_column_find(scope->ctx, data, names[i], &column));
    radial_lags *inputs = SCOPE_NEW(scope, radial_lags, columns, 1);
    for (column = 0; column < columns; column++) {
        const char *name = radial_column_name(data, column);
        if (get_field(L, -1, name) != LUA_TNIL)
            inputs[options->input_count++] = read_lags(scope, name);
        lua_pop(L, 1);
    }
    options->inputs = inputs;
}

int dataset_lagged(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    radial_lag_options options = {0};
    radial_lags own;
    read_options(scope, 2, &lagged_options, &options);
    if (get_field(L, 2, "target") != LUA_TNIL)
        options.target =
            radial_column_name(data, read_column_index(scope, -1, data, "option 'target'"));
    int type = get_field(L, 2, "lags");
    if (type == LUA_TTABLE && lua_rawlen(L, -1) == 0) {
        read_lags_by_column(scope, data, &options);
    } else if (type != LUA_TNIL) {
        own = read_lags(scope, NULL);
        options.inputs = &own;
        options.input_count = 1;
    }
    scope_check(scope,
                radial_dataset_lagged(scope->ctx, data, &options, push_handle(L, &dataset_type)));
    return 1;
}
