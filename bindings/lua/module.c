/* Opening the module, and the private `require` that finds its parts. */
#include "core.h"
#include "state.h"

#include <string.h>

static int open_native_with_source(lua_State *L);

/* The files under lua/, which the Makefile turns into rows of this table. */
static const struct part {
    const char *name;
    const unsigned char *source;
    lua_CFunction open;
} parts[] = {
#include "lua_parts.inc"
    {"radial.core", NULL, open_core}, {"radial.native", NULL, open_native_with_source}};

static const struct part *find_part(const char *name) {
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strcmp(parts[i].name, name) == 0)
            return &parts[i];
    return NULL;
}

/* native.source(name): the text of a part that is written in Lua, or nil. */
static int part_source(lua_State *L) {
    const struct part *part = find_part(luaL_checkstring(L, 1));
    lua_pushstring(L, part ? (const char *)part->source : NULL);
    return 1;
}

static int open_native_with_source(lua_State *L) {
    open_native(L);
    lua_pushcfunction(L, part_source);
    lua_setfield(L, -2, "source");
    return 1;
}

static int require_part(lua_State *L) {
    radial_lua_require(L, luaL_checkstring(L, 1));
    return 1;
}

static void push_opener(lua_State *L, const struct part *part) {
    if (part->open) {
        lua_pushcfunction(L, part->open);
        return;
    }
    const char *source = lua_pushfstring(L, "local require = ...; %s", part->source);
    const char *chunk_name = lua_pushfstring(L, "=%s", part->name);
    if (luaL_loadbufferx(L, source, strlen(source), chunk_name, "t") != LUA_OK)
        lua_error(L);
    lua_replace(L, -3);
    lua_pop(L, 1);
}

void radial_lua_require(lua_State *L, const char *name) {
    const struct part *part = find_part(name);
    if (!part)
        raise_error(L, "radial has no part '%s'", name);
    luaL_checkstack(L, 4, NULL);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, part) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    push_opener(L, part);
    lua_pushcfunction(L, require_part);
    lua_call(L, 1, 1);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, part);
}

int luaopen_radial(lua_State *L) {
    get_state(L);
    radial_lua_require(L, "radial.init");
    return 1;
}

int luaopen_radial_confined(lua_State *L) {
    get_state(L)->confined = true;
    return luaopen_radial(L);
}
