/* The type dataset, and the members that look inside one. */
#include "cells.h"
#include "functions.h"
#include "handle.h"
#include "roles.h"
#include "values.h"

static void push_role(lua_State *L, const radial_dataset *data, radial_role role) {
    size_t count;
    const size_t *columns = radial_role_columns(data, role, &count);
    push_array(L, count);
    for (size_t j = 0; j < count; j++) {
        lua_pushstring(L, radial_column_name(data, columns[j]));
        lua_rawseti(L, -2, (lua_Integer)j + 1);
    }
}

static void push_names(struct scope *scope, const void *data) {
    push_column_names(scope->L, data);
}

static void push_inputs(struct scope *scope, const void *data) {
    push_role(scope->L, data, RADIAL_INPUT);
}

static void push_targets(struct scope *scope, const void *data) {
    push_role(scope->L, data, RADIAL_TARGET);
}

static void push_weights(struct scope *scope, const void *data) {
    push_role(scope->L, data, RADIAL_WEIGHTS);
    lua_rawgeti(scope->L, -1, 1);
}

static int length(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)radial_row_count(radial_lua_check_dataset(L, 1)));
    return 1;
}

static int row(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    push_row(L, data, read_size(L, 2, "the row", 1, (double)radial_row_count(data)) - 1);
    return 1;
}

static int line(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    size_t number =
        radial_row_line(data, read_size(L, 2, "the row", 1, (double)radial_row_count(data)) - 1);
    if (number == 0)
        lua_pushnil(L);
    else
        lua_pushinteger(L, (lua_Integer)number);
    return 1;
}

static int column(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    push_column(L, data, read_column_index(scope, 2, data, "the column"));
    return 1;
}

static int pick_columns(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    size_t count = read_length(L, 2, "the list of columns");
    size_t *picked = SCOPE_NEW(scope, size_t, count, 1);
    for (size_t j = 0; j < count; j++) {
        lua_rawgeti(L, 2, (lua_Integer)j + 1);
        picked[j] = read_column_index(scope, -1, data, "each column in the list");
        lua_pop(L, 1);
    }
    scope_check(scope, radial_dataset_columns(scope->ctx, data, picked, count,
                                              push_handle(L, &dataset_type)));
    return 1;
}

static const char *const role_names[] = {
    [RADIAL_INPUT] = "input", [RADIAL_TARGET] = "target", [RADIAL_WEIGHTS] = "weights"};

static void push_column_summary(struct scope *scope, const radial_dataset *data, size_t j) {
    lua_State *L = scope->L;
    radial_summary summary;
    scope_check(scope, radial_column_summary(scope->ctx, data, j, &summary));
    bool text = radial_column_type(data, j) == RADIAL_TEXT;
    lua_createtable(L, 0, 8);
    set_text(L, "name", radial_column_name(data, j));
    set_text(L, "type", text ? "text" : "number");
    set_text(L, "role", "unused");
    set_count(L, "missing", summary.missing);
    if (text)
        set_count(L, "levels", summary.levels);
    set_number(L, "mean", summary.mean);
    set_number(L, "sd", summary.sd);
    set_number(L, "min", summary.min);
    set_number(L, "max", summary.max);
}

static int summary(lua_State *L) {
    struct scope *scope = scope_open(L, 1);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    push_array(L, radial_column_count(data));
    for (size_t j = 0; j < radial_column_count(data); j++) {
        push_column_summary(scope, data, j);
        lua_rawseti(L, -2, (lua_Integer)j + 1);
    }
    for (radial_role role = RADIAL_INPUT; role < RADIAL_UNUSED; role++) {
        size_t count;
        const size_t *columns = radial_role_columns(data, role, &count);
        for (size_t j = 0; j < count; j++) {
            lua_rawgeti(L, -1, (lua_Integer)columns[j] + 1);
            set_text(L, "role", role_names[role]);
            lua_pop(L, 1);
        }
    }
    push_column_names(L, data);
    alias_items(L);
    return 1;
}

static void describe(struct scope *scope, const void *data) {
    lua_State *L = scope->L;
    int start = lua_gettop(L);
    size_t rows = radial_row_count(data), count;
    lua_pushfstring(L, "%I row%s", (lua_Integer)rows, rows == 1 ? "" : "s");
    for (radial_role role = RADIAL_INPUT; role < RADIAL_UNUSED; role++) {
        radial_role_columns(data, role, &count);
        if (count == 0)
            continue;
        lua_pushfstring(L, "; %s%s ", role_names[role], count > 1 ? "s" : "");
        push_role(L, data, role);
        abridge_names(L);
    }
    lua_concat(L, lua_gettop(L) - start);
}

static void *retain(const void *data) {
    return radial_dataset_retain(data);
}

static void release(void *data) {
    radial_dataset_release(data);
}

static const luaL_Reg methods[] = {{"row", row},
                                   {"line", line},
                                   {"column", column},
                                   {"columns", pick_columns},
                                   {"summary", summary},
                                   {"with", dataset_with},
                                   {"add", dataset_add},
                                   {"append", dataset_append},
                                   {"lagged", dataset_lagged},
                                   {"slice", dataset_slice},
                                   {"rows", dataset_rows},
                                   {"where", dataset_where},
                                   {"split", dataset_split},
                                   {"folds", dataset_folds},
                                   {"write", dataset_write},
                                   {0}};

static const struct field fields[] = {{"names", push_names},
                                      {"inputs", push_inputs},
                                      {"targets", push_targets},
                                      {"weights", push_weights},
                                      {0}};

const struct type dataset_type = {"dataset", retain, release, methods, fields, describe, length};
