/* The plug-in that `radial --mpi` loads: it joins the job, then lets lockstep.lua adapt Lua. */
#include "radial_lua.h"
#include "ranks.h"

#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    const unsigned char *source;
} lockstep[] = {
#include "lockstep.inc"
};

/* share(text) gives rank 0's text, once every rank has called it. */
static int share(lua_State *L) {
    size_t own_size;
    const char *own = luaL_checklstring(L, 1, &own_size);
    size_t size = ranks_share_size(own_size);
    luaL_Buffer buffer;
    char *bytes = luaL_buffinitsize(L, &buffer, size);
    memcpy(bytes, own, own_size < size ? own_size : size);
    ranks_share_bytes(bytes, size);
    luaL_pushresultsize(&buffer, size);
    return 1;
}

static int set_last_words(lua_State *L) {
    ranks_set_last_words(luaL_checkstring(L, 1));
    return 0;
}

/* Unless told otherwise, the ranks on one machine divide its cores. */
static void share_cores(radial_context *ctx, size_t neighbours) {
    size_t cores = (size_t)sysconf(_SC_NPROCESSORS_ONLN) / neighbours;
    if (!getenv("OMP_NUM_THREADS") && cores < radial_threads(ctx))
        radial_set_threads(ctx, cores > 0 ? cores : 1);
}

__attribute__((visibility("default"))) int luaopen_radial_mpi(lua_State *L);

int luaopen_radial_mpi(lua_State *L) {
    static const luaL_Reg functions[] = {{"share", share}, {"set_last_words", set_last_words}, {0}};
    radial_context *ctx = radial_lua_context(L);
    size_t neighbours;
    radial_ranks ranks = ranks_start(&neighbours);
    radial_set_ranks(ctx, ranks);
    share_cores(ctx, neighbours);
    if (ranks.rank > 0 && !freopen("/dev/null", "w", stdout))
        return luaL_error(L, "cannot open /dev/null");

    const char *source = (const char *)lockstep->source;
    if (luaL_loadbufferx(L, source, strlen(source), "=radial.lockstep", "t") != LUA_OK)
        return lua_error(L);
    luaL_newlib(L, functions);
    lua_pushinteger(L, (lua_Integer)ranks.rank);
    lua_setfield(L, -2, "rank");
    lua_pushinteger(L, (lua_Integer)ranks.count);
    lua_setfield(L, -2, "count");
    luaL_requiref(L, "radial", luaopen_radial, 0);
    radial_lua_require(L, "radial.native");
    lua_call(L, 3, 0);
    return 0;
}
