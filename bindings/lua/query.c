#include "query.h"

#include "cells.h"
#include "handle.h"
#include "values.h"

enum { QUERY = 2 };

bool asks_about_one_row(lua_State *L) {
    return lua_istable(L, QUERY) || lua_isstring(L, QUERY);
}

const radial_dataset *read_query(struct scope *scope, const radial_field *fields, size_t count,
                                 enum answer form) {
    lua_State *L = scope->L;
    if (test_handle(L, QUERY, &dataset_type))
        return pin_object(scope, QUERY, &dataset_type);
    luaL_argexpected(L, asks_about_one_row(L), QUERY, "dataset or row");
    if (lua_istable(L, QUERY) && lua_rawgeti(L, QUERY, 1) == LUA_TTABLE)
        luaL_argerror(L, QUERY, "dataset or row expected; for several rows use radial.dataset");
    return read_model_row(scope, QUERY, fields, count, form == ANSWER_ROW);
}

int push_answer(lua_State *L, const radial_dataset *result, enum answer form) {
    if (!asks_about_one_row(L)) {
        push_object(L, &dataset_type, result);
    } else if (form == ANSWER_ROW && lua_istable(L, QUERY) && lua_rawlen(L, QUERY) == 0) {
        push_column_names(L, result);
        push_record(L, result, 0, lua_gettop(L), false);
    } else if (form == ANSWER_VALUE && radial_column_count(result) == 1) {
        push_cell(L, result, 0, 0);
    } else {
        push_row(L, result, 0);
        if (form == ANSWER_NAMED) {
            push_column_names(L, result);
            alias_items(L);
        }
    }
    return 1;
}
