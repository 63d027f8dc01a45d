/* Datasets from Lua tables and from the generators. */
#include "cells.h"
#include "functions.h"
#include "handle.h"
#include "roles.h"
#include "values.h"

const struct options dataset_options = {NULL, {"names", ROLE_OPTIONS}};
const struct options mackey_glass_options = {radial_mackey_glass_option_table};
const struct options blob_options = {radial_blob_option_table};

int make_dataset(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    struct scope *scope = scope_open(L, 2);
    read_options(scope, 2, &dataset_options, NULL);
    const char **names = NULL;
    size_t count = 0;
    if (get_field(L, 2, "names") != LUA_TNIL)
        names = read_texts(scope, -1, "option 'names'", &count);
    push_with_roles(scope, read_rows(scope, 1, names, count), 2);
    return 1;
}

int make_mackey_glass(lua_State *L) {
    struct scope *scope = scope_open(L, 1);
    radial_mackey_glass_options options = radial_mackey_glass_defaults();
    read_options(scope, 1, &mackey_glass_options, &options);
    scope_check(scope, radial_mackey_glass(scope->ctx, &options, push_handle(L, &dataset_type)));
    return 1;
}

static int generate(lua_State *L,
                    radial_status (*generator)(radial_context *, const radial_blob_options *,
                                               radial_dataset **)) {
    struct scope *scope = scope_open(L, 1);
    radial_blob_options options = radial_blob_defaults();
    read_options(scope, 1, &blob_options, &options);
    scope_check(scope, generator(scope->ctx, &options, push_handle(L, &dataset_type)));
    return 1;
}

int make_noisy_xor(lua_State *L) {
    return generate(L, radial_noisy_xor);
}

int make_blobs(lua_State *L) {
    return generate(L, radial_blobs);
}
