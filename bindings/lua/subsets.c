/* The methods of a dataset that pick rows. */
#include "cells.h"
#include "functions.h"
#include "handle.h"
#include "values.h"

#include <math.h>

struct order {
    int shuffle;
    uint64_t seed;
};

static const radial_option order_table[] = {
    {"shuffle", RADIAL_OPTION_FLAG, offsetof(struct order, shuffle)},
    {"seed", RADIAL_OPTION_SEED, offsetof(struct order, seed)},
    {0}};
const struct options split_options = {order_table};

static void push_slice(struct scope *scope, const radial_dataset *data, size_t first,
                       size_t count) {
    scope_check(scope, radial_dataset_slice(scope->ctx, data, first, count,
                                            push_handle(scope->L, &dataset_type)));
}

static void push_rows(struct scope *scope, const radial_dataset *data, const size_t *rows,
                      size_t count) {
    scope_check(scope, radial_dataset_rows(scope->ctx, data, rows, count,
                                           push_handle(scope->L, &dataset_type)));
}

int dataset_slice(lua_State *L) {
    struct scope *scope = scope_open(L, 3);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    size_t last = radial_row_count(data);
    size_t first = read_size(L, 2, "the first row", 1, (double)last);
    if (!lua_isnil(L, 3))
        last = read_size(L, 3, "the last row", (double)first, (double)last);
    push_slice(scope, data, first - 1, last - first + 1);
    return 1;
}

int dataset_rows(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    size_t count = read_length(L, 2, "the list of rows");
    double last = (double)radial_row_count(data);
    size_t *rows = SCOPE_NEW(scope, size_t, count, 1);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 2, (lua_Integer)i + 1);
        rows[i] = read_size(L, -1, "each row in the list", 1, last) - 1;
        lua_pop(L, 1);
    }
    push_rows(scope, data, rows, count);
    return 1;
}

int dataset_where(lua_State *L) {
    struct scope *scope = scope_open(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    size_t *rows = SCOPE_NEW(scope, size_t, radial_row_count(data), 1), count = 0;
    push_column_names(L, data);
    int names = lua_gettop(L);
    for (size_t i = 0; i < radial_row_count(data); i++) {
        call_with_row(scope, 2, data, i, names);
        if (lua_toboolean(L, -1))
            rows[count++] = i;
        lua_pop(L, 1);
    }
    push_rows(scope, data, rows, count);
    return 1;
}

/* The first argument, shuffled if the options in the third say so. */
static const radial_dataset *read_ordered(struct scope *scope) {
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    if (radial_row_count(data) < 2)
        raise_error(scope->L, "cannot divide a dataset of fewer than 2 rows");
    struct order order = {.seed = 1};
    read_options(scope, 3, &split_options, &order);
    if (!order.shuffle && get_field(scope->L, 3, "seed") != LUA_TNIL)
        raise_error(scope->L, "option 'seed' has no effect unless option 'shuffle' is true");
    if (!order.shuffle)
        return data;
    radial_dataset **shuffled = temporary(scope, &dataset_type);
    scope_check(scope, radial_dataset_shuffle(scope->ctx, data, order.seed, shuffled));
    return *shuffled;
}

int dataset_split(lua_State *L) {
    struct scope *scope = scope_open(L, 3);
    const radial_dataset *data = read_ordered(scope);
    size_t rows = radial_row_count(data), count;
    double share = lua_type(L, 2) == LUA_TNUMBER ? lua_tonumber(L, 2) : 0;
    if (share > 0 && share < 1)
        count = (size_t)fmin(fmax(round(share * (double)rows), 1), (double)rows - 1);
    else
        count = read_size(L, 2, "the first part, unless a fraction,", 1, (double)rows - 1);
    push_slice(scope, data, 0, count);
    push_slice(scope, data, count, rows - count);
    return 2;
}

/* Its upvalues are the dataset, the number of folds, and how many are done. */
static int next_fold(lua_State *L) {
    struct scope *scope = scope_open(L, 0);
    lua_Integer count = lua_tointeger(L, lua_upvalueindex(2));
    lua_Integer done = lua_tointeger(L, lua_upvalueindex(3));
    if (done == count)
        return 0;
    lua_pushinteger(L, done + 1);
    lua_replace(L, lua_upvalueindex(3));
    const radial_dataset *data = pin_object(scope, lua_upvalueindex(1), &dataset_type);
    radial_dataset **train = push_handle(L, &dataset_type);
    radial_dataset **test = push_handle(L, &dataset_type);
    scope_check(scope,
                radial_dataset_fold(scope->ctx, data, (size_t)done, (size_t)count, train, test));
    return 2;
}

int dataset_folds(lua_State *L) {
    struct scope *scope = scope_open(L, 3);
    const radial_dataset *data = read_ordered(scope);
    size_t count = read_size(L, 2, "the number of folds", 2, (double)radial_row_count(data));
    push_object(L, &dataset_type, data);
    lua_pushinteger(L, (lua_Integer)count);
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, next_fold, 3);
    return 1;
}
