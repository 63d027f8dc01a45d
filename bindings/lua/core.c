#include "core.h"

#include "evaluate.h"
#include "functions.h"
#include "handle.h"
#include "printable.h"
#include "values.h"
#include "width.h"

static int threads(lua_State *L) {
    struct scope *scope = scope_open(L, 1);
    if (!lua_isnil(L, 1)) {
        size_t count = read_size(L, 1, "the number of threads", 1, RADIAL_MAX_THREADS);
        if (scope->state->confined)
            raise_error(L, "this program does not allow changing the number of threads");
        if (scope->state->running_callbacks)
            raise_error(L, "the number of threads cannot change during a fit");
        scope_check(scope, radial_set_threads(scope->ctx, count));
    }
    lua_pushinteger(L, (lua_Integer)radial_threads(scope->ctx));
    return 1;
}

static int wall_clock(lua_State *L) {
    lua_pushnumber(L, radial_clock());
    return 1;
}

static int instruction_set(lua_State *L) {
    lua_pushstring(L, radial_instruction_set(radial_lua_context(L)));
    return 1;
}

static int memory(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)radial_memory_used(radial_lua_context(L)));
    return 1;
}

static int type_of(lua_State *L) {
    const struct type *const *type = public_types;
    while (*type && !test_handle(L, 1, *type))
        type++;
    lua_pushstring(L, *type ? (*type)->name : NULL);
    return 1;
}

int open_core(lua_State *L) {
    static const luaL_Reg functions[] = {{"threads", threads},
                                         {"clock", wall_clock},
                                         {"instruction_set", instruction_set},
                                         {"memory", memory},
                                         {"type", type_of},
                                         {"read", file_read},
                                         {"load", file_load},
                                         {"dataset", make_dataset},
                                         {"mackey_glass", make_mackey_glass},
                                         {"noisy_xor", make_noisy_xor},
                                         {"blobs", make_blobs},
                                         {"mixture", make_mixture},
                                         {"rbf", make_rbf},
                                         {"forecast", make_forecast},
                                         {0}};
    luaL_newlib(L, functions);
    set_text(L, "version", RADIAL_VERSION);
    return 1;
}

static int confined(lua_State *L) {
    lua_pushboolean(L, get_state(L)->confined);
    return 1;
}

/* choose(what, name, names) gives the name's position, or an error that suggests the nearest. */
static int choose(lua_State *L) {
    struct scope *scope = scope_open(L, 3);
    const char *what = read_text(scope, 1, "the kind of name");
    const char *name = read_text(scope, 2, what);
    size_t count, index;
    const char **names = read_texts(scope, 3, "each choice", &count);
    scope_check(scope, radial_choose(scope->ctx, what, name, names, count, sizeof *names, &index));
    lua_pushinteger(L, (lua_Integer)index + 1);
    return 1;
}

/* last_error() gives the code, subject and message of the engine's latest failure. */
static int last_error(lua_State *L) {
    const radial_context *ctx = radial_lua_context(L);
    lua_pushstring(L, radial_error_code(ctx));
    lua_pushstring(L, radial_error_subject(ctx));
    lua_pushstring(L, radial_message(ctx));
    return 3;
}

static void push_field_list(lua_State *L, const struct type *type) {
    lua_newtable(L);
    for (lua_Integer i = 0; type->fields[i].name; i++) {
        lua_pushstring(L, type->fields[i].name);
        lua_rawseti(L, -2, i + 1);
    }
}

static void set_by_type(lua_State *L, const char *name,
                        void (*push)(lua_State *L, const struct type *type)) {
    lua_newtable(L);
    for (const struct type *const *type = public_types; *type; type++) {
        push(L, *type);
        lua_setfield(L, -2, (*type)->name);
    }
    lua_setfield(L, -2, name);
}

static void set_option_names(lua_State *L) {
    static const struct {
        const char *function;
        const struct options *options;
    } takers[] = {{"read", &file_options},       {"dataset", &dataset_options},
                  {"blobs", &blob_options},      {"mackey_glass", &mackey_glass_options},
                  {"noisy_xor", &blob_options},  {"mixture", &mixture_options},
                  {"rbf", &rbf_options},         {"with", &with_options},
                  {"split", &split_options},     {"folds", &split_options},
                  {"lagged", &lagged_options},   {"sample", &sample_options},
                  {"forecast", &series_options}, {"importance", &explain_options},
                  {"effect", &explain_options},  {"describe", &describe_options}};
    lua_newtable(L);
    for (size_t i = 0; i < COUNT_OF(takers); i++) {
        push_option_names(L, takers[i].options);
        lua_setfield(L, -2, takers[i].function);
    }
    lua_setfield(L, -2, "options");
}

int open_native(lua_State *L) {
    static const luaL_Reg functions[] = {{"confined", confined},
                                         {"choose", choose},
                                         {"fold", validation_fold},
                                         {"scorable", rbf_scorable},
                                         {"days", date_days},
                                         {"last_error", last_error},
                                         {"chunks", file_chunks},
                                         {"writer", file_writer},
                                         {"printable", push_printable},
                                         {"character_width", push_character_width},
                                         {"write_bytes", file_write_bytes},
                                         {0}};
    luaL_newlib(L, functions);
    set_by_type(L, "methods", push_methods);
    set_by_type(L, "fields", push_field_list);
    set_option_names(L);
    return 1;
}
