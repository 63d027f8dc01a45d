/* The plug-in that `radial --mpi` loads: it joins the job, then lets lockstep.lua adapt Lua. */
#include "radial_lua.h"
#include "ranks.h"

#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>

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

/* Unless told otherwise, ranks divide the cores that they may both run on. */
static void share_cores(radial_context *ctx, double share) {
    size_t cores = (size_t)(share * (double)radial_threads(ctx) + 1e-9);
    if (!getenv("OMP_NUM_THREADS"))
        radial_set_threads(ctx, cores > 0 ? cores : 1);
}

/* A launcher that does not speak this MPI's protocol starts each process as a job of its own. */
static void check_launcher(lua_State *L, size_t ranks) {
    static const char *const sizes[] = {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; ranks == 1 && i < sizeof sizes / sizeof *sizes; i++) {
        const char *size = getenv(sizes[i]);
        if (size && strtol(size, NULL, 10) > 1)
            luaL_error(L,
                       "the launcher started %s processes, but MPI takes each for the only one: "
                       "use a launcher that belongs to the MPI library that radial was built with",
                       size);
        if (size)
            return;
    }
}

__attribute__((visibility("default"))) int luaopen_radial_mpi(lua_State *L);

int luaopen_radial_mpi(lua_State *L) {
    static const luaL_Reg functions[] = {{"share", share}, {"set_last_words", set_last_words}, {0}};
    radial_context *ctx = radial_lua_context(L);
    double core_share;
    radial_ranks ranks = ranks_start(&core_share);
    check_launcher(L, ranks.count);
    radial_set_ranks(ctx, ranks);
    share_cores(ctx, core_share);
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
