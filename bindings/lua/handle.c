#include "handle.h"

#include "printable.h"
#include "values.h"

#include <string.h>

const struct type *const public_types[] = {&dataset_type, &mixture_type, &rbf_type, NULL};

/* The upvalues of a type's own metamethods. */
enum { TYPE = 1, METHODS };

static const struct type *own_type(lua_State *L) {
    return lua_touserdata(L, lua_upvalueindex(TYPE));
}

static struct handle *check_type(lua_State *L, int index, const struct type *type) {
    struct handle *handle = test_handle(L, index, type);
    if (!handle) {
        luaL_typeerror(L, index, type->name);
        __builtin_unreachable();
    }
    return handle;
}

static int close_handle(lua_State *L) {
    struct handle *handle = check_type(L, 1, own_type(L));
    own_type(L)->release(handle->object);
    handle->object = NULL;
    return 0;
}

static const struct field *find_field(const struct type *type, const char *name) {
    for (const struct field *field = type->fields; field && field->name; field++)
        if (strcmp(field->name, name) == 0)
            return field;
    return NULL;
}

/* Lists the members that are written in C, if `names` is not NULL, and counts them. */
static size_t list_members(const struct type *type, const char **names) {
    size_t count = 0;
    for (const struct field *field = type->fields; field && field->name; field++, count++)
        if (names)
            names[count] = field->name;
    for (const luaL_Reg *method = type->methods; method->name; method++, count++)
        if (names)
            names[count] = method->name;
    return count;
}

static radial_status find_member(struct scope *scope, const struct type *type, const char *name) {
    size_t count = list_members(type, NULL), index;
    const char **names = SCOPE_NEW(scope, const char *, count, 1);
    list_members(type, names);
    const char *what = lua_pushfstring(scope->L, "%s member", type->name);
    return radial_choose(scope->ctx, what, name, names, count, sizeof *names, &index);
}

/* A misspelt member is an error. One of another type is nil, so `if model.k` tells them apart. */
static int index_unknown(struct scope *scope, const struct type *type, const char *name) {
    if (name[0] == '_')
        return 0;
    for (const struct type *const *other = public_types; *other; other++)
        if (find_member(scope, *other, name) == RADIAL_OK)
            return 0;
    scope_check(scope, find_member(scope, type, name));
    return 0;
}

static int index_handle(lua_State *L) {
    lua_settop(L, 2);
    lua_pushvalue(L, 2);
    if (lua_rawget(L, lua_upvalueindex(METHODS)) != LUA_TNIL)
        return 1;
    const struct type *type = own_type(L);
    if (lua_type(L, 2) != LUA_TSTRING)
        raise_error(L, "cannot index a %s with a %s%s", type->name, luaL_typename(L, 2),
                    type == &dataset_type ? "; use data:row(i)" : "");
    struct scope *scope = scope_open(L, 2);
    const char *name = lua_tostring(L, 2);
    const struct field *field = find_field(type, name);
    if (!field)
        return index_unknown(scope, type, name);
    field->push(scope, pin_object(scope, 1, type));
    return 1;
}

static int refuse_assignment(lua_State *L) {
    raise_error(L, "a %s cannot be changed", own_type(L)->name);
}

static int describe(lua_State *L) {
    const struct type *type = own_type(L);
    struct scope *scope = scope_open(L, 1);
    if (!check_type(L, 1, type)->object)
        lua_pushliteral(L, "closed");
    else if (type->describe)
        type->describe(scope, pin_object(scope, 1, type));
    else
        lua_pushliteral(L, "open");
    lua_pushfstring(L, "%s: %s", type->name, lua_tostring(L, -1));
    return push_printable(L);
}

static void push_metatable(lua_State *L, const struct type *type) {
    static const luaL_Reg shared[] = {{"__index", index_handle}, {"__newindex", refuse_assignment},
                                      {"__tostring", describe},  {"__close", close_handle},
                                      {"__gc", close_handle},    {0}};
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, type) == LUA_TTABLE)
        return;
    lua_pop(L, 1);
    lua_newtable(L);
    set_text(L, "__name", type->name);
    if (type->length) {
        lua_pushcfunction(L, type->length);
        lua_setfield(L, -2, "__len");
    }
    lua_pushlightuserdata(L, (void *)type);
    push_methods(L, type);
    luaL_setfuncs(L, shared, 2);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, type);
}

void push_methods(lua_State *L, const struct type *type) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &type->methods) == LUA_TTABLE)
        return;
    lua_pop(L, 1);
    lua_newtable(L);
    luaL_setfuncs(L, type->methods, 0);
    lua_pushlightuserdata(L, (void *)type);
    lua_pushcclosure(L, close_handle, 1);
    lua_setfield(L, -2, "close");
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &type->methods);
}

void *push_handle(lua_State *L, const struct type *type) {
    luaL_checkstack(L, 8, NULL);
    struct handle *handle = lua_newuserdatauv(L, sizeof *handle, 0);
    *handle = (struct handle){0};
    push_metatable(L, type);
    lua_setmetatable(L, -2);
    return &handle->object;
}

void push_object(lua_State *L, const struct type *type, const void *object) {
    void **slot = push_handle(L, type);
    *slot = object ? type->retain(object) : NULL;
}

struct handle *test_handle(lua_State *L, int index, const struct type *type) {
    struct handle *handle = lua_touserdata(L, index);
    if (!handle || !lua_getmetatable(L, index))
        return NULL;
    lua_rawgetp(L, LUA_REGISTRYINDEX, type);
    bool same = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return same ? handle : NULL;
}

struct handle *check_handle(lua_State *L, int index, const struct type *type) {
    struct handle *handle = check_type(L, index, type);
    if (!handle->object)
        raise_error(L, "attempt to use a closed %s", type->name);
    return handle;
}

void *temporary(struct scope *scope, const struct type *type) {
    return scope_slot(scope, type->release);
}

const void *pin_object(struct scope *scope, int index, const struct type *type) {
    void **slot = temporary(scope, type);
    *slot = type->retain(check_handle(scope->L, index, type)->object);
    if (type == &dataset_type) {
        scope_watch(slot);
        scope_check(scope, radial_dataset_check(scope->ctx, *slot));
    }
    return *slot;
}

void radial_lua_push_dataset(lua_State *L, const radial_dataset *data) {
    push_object(L, &dataset_type, data);
}

void radial_lua_push_mixture(lua_State *L, const radial_mixture *mix) {
    push_object(L, &mixture_type, mix);
}

void radial_lua_push_rbf(lua_State *L, const radial_rbf *net) {
    push_object(L, &rbf_type, net);
}

const radial_dataset *radial_lua_check_dataset(lua_State *L, int index) {
    return check_handle(L, index, &dataset_type)->object;
}

const radial_mixture *radial_lua_check_mixture(lua_State *L, int index) {
    return check_handle(L, index, &mixture_type)->object;
}

const radial_rbf *radial_lua_check_rbf(lua_State *L, int index) {
    return check_handle(L, index, &rbf_type)->object;
}
