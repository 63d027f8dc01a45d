#include "roles.h"

#include "cells.h"
#include "handle.h"
#include "values.h"

#include <string.h>

size_t read_column_index(struct scope *scope, int index, const radial_dataset *data,
                         const char *what) {
    if (lua_type(scope->L, index) == LUA_TNUMBER)
        return read_size(scope->L, index, what, 1, (double)radial_column_count(data)) - 1;
    if (lua_type(scope->L, index) != LUA_TSTRING)
        raise_expected(scope->L, index, what, "a column's name or position");
    size_t column;
    const char *name = read_text(scope, index, what);
    scope_check(scope, radial_column_find(scope->ctx, data, name, &column));
    return column;
}

/* NULL if the option is absent; `false` is an empty list. */
static const char **read_role(struct scope *scope, const radial_dataset *data, int options,
                              const char *option) {
    lua_State *L = scope->L;
    int type = get_field(L, options, option), value = lua_gettop(L);
    if (type == LUA_TNIL)
        return NULL;
    const char *what = lua_pushfstring(L, "option '%s'", option);
    size_t count =
        type == LUA_TTABLE ? read_length(L, value, what) : (size_t)lua_toboolean(L, value);
    const char **names = SCOPE_NEW(scope, const char *, count + 1, 1);
    for (size_t i = 0; i < count; i++) {
        if (type == LUA_TTABLE)
            lua_rawgeti(L, value, (lua_Integer)i + 1);
        else
            lua_pushvalue(L, value);
        names[i] = radial_column_name(data, read_column_index(scope, -1, data, what));
        lua_pop(L, 1);
    }
    names[count] = NULL;
    return names;
}

static bool is_taken(const radial_dataset *data, const char *name) {
    size_t count;
    const size_t *weights = radial_role_columns(data, RADIAL_WEIGHTS, &count);
    for (size_t j = 0; j < radial_column_count(data); j++)
        if (strcmp(radial_column_name(data, j), name) == 0)
            return count == 0 || j != weights[0];
    return false;
}

/* Joins the array at `index` to the data as a column, and gives that column's name as a list. */
static const char **join_weights(struct scope *scope, const radial_dataset **data, int index) {
    const char **names = SCOPE_NEW(scope, const char *, 2, 1);
    names[0] = "weights";
    names[1] = NULL;
    const radial_dataset *column = read_column(scope, index, names[0], radial_row_count(*data));
    for (int n = 2; is_taken(*data, names[0]); n++) {
        lua_pushfstring(scope->L, "weights%d", n);
        names[0] = read_text(scope, -1, "the name");
        lua_pop(scope->L, 1);
    }
    radial_dataset **joined = temporary(scope, &dataset_type);
    scope_check(scope, radial_dataset_add(scope->ctx, *data, names[0], column, 0, joined));
    *data = *joined;
    return names;
}

static const radial_dataset *with_dates(struct scope *scope, const radial_dataset *data,
                                        int options) {
    static const char *const orders[] = {"day-first", "month-first", "year-first"};
    if (get_field(scope->L, options, "dates") == LUA_TNIL)
        return data;
    size_t order;
    scope_check(scope,
                radial_choose(scope->ctx, "order of dates", read_text(scope, -1, "option 'dates'"),
                              orders, COUNT_OF(orders), sizeof *orders, &order));
    radial_dataset **dated = temporary(scope, &dataset_type);
    scope_check(scope, radial_dataset_with_dates(
                           scope->ctx, data, (radial_date_order)(RADIAL_DAY_FIRST + order), dated));
    return *dated;
}

void push_with_roles(struct scope *scope, const radial_dataset *data, int index) {
    lua_State *L = scope->L;
    int top = lua_gettop(L);
    radial_roles roles = {.target = read_role(scope, data, index, "target")};
    roles.inputs = read_role(scope, data, index, "inputs");
    roles.ignore = read_role(scope, data, index, "ignore");
    data = with_dates(scope, data, index);
    if (get_field(L, index, "weights") == LUA_TTABLE && lua_rawgeti(L, -1, 1) == LUA_TNUMBER)
        roles.weights = join_weights(scope, &data, -2);
    else
        roles.weights = read_role(scope, data, index, "weights");
    lua_settop(L, top);
    if (roles.target || roles.inputs || roles.weights || roles.ignore)
        scope_check(scope,
                    radial_dataset_with(scope->ctx, data, roles, push_handle(L, &dataset_type)));
    else
        push_object(L, &dataset_type, data);
}
