/*
 * A host that runs its users' scripts under limits: no files or processes, capped memory, and a
 * deadline that another thread enforces.
 *     cc host_confined.c $(pkg-config --cflags --libs radial lua5.4) -pthread
 *     ./a.out 'print(radial.mixture(radial.noisy_xor{ n = 400 }))' ...
 */
#include <radial_lua.h>

#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ENGINE_BYTES = 64 << 20, LUA_BYTES = 16 << 20, SECONDS = 1 };

struct guest {
    const char *script;
    size_t lua_bytes;
    radial_context *ctx;
    sem_t finished;
    atomic_bool late;
};

/* The script sees these globals alone. Without metatables it has no finalizer, which would run
 * out of the hook's reach. */
static const char environment[] =
    "return { radial = radial, math = math, string = string, table = table, assert = assert,"
    "  error = error, ipairs = ipairs, pairs = pairs, pcall = pcall, print = print,"
    "  select = select, tonumber = tonumber, tostring = tostring, type = type }";

static void *allocate(void *user, void *block, size_t old_size, size_t size) {
    struct guest *guest = user;
    size_t others = guest->lua_bytes - (block ? old_size : 0);
    if (size > LUA_BYTES - others)
        return NULL;
    void *moved = size > 0 ? realloc(block, size) : (free(block), NULL);
    if (moved || size == 0)
        guest->lua_bytes = others + size;
    return moved;
}

/* radial_cancel stops the engine; this stops Lua, at every instruction so as to outlast pcall. */
static void stop_if_late(lua_State *L, lua_Debug *event) {
    (void)event;
    void *guest;
    lua_getallocf(L, &guest);
    if (((struct guest *)guest)->late) {
        lua_sethook(L, stop_if_late, LUA_MASKCOUNT, 1);
        luaL_error(L, "cancelled");
    }
}

static void *watch(void *user) {
    struct guest *guest = user;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += SECONDS;
    if (sem_timedwait(&guest->finished, &deadline) != 0) {
        guest->late = true;
        radial_cancel(guest->ctx);
    }
    return NULL;
}

/* Returns the script as a function. */
static int prepare(lua_State *L) {
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base}, {"math", luaopen_math}, {"string", luaopen_string},
        {"table", luaopen_table},  {"utf8", luaopen_utf8}, {"radial", luaopen_radial_confined}};
    struct guest *guest = lua_touserdata(L, 1);
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        luaL_requiref(L, libraries[i].name, libraries[i].func, 1);
    guest->ctx = radial_lua_context(L);
    radial_set_memory_limit(guest->ctx, ENGINE_BYTES);
    radial_set_threads(guest->ctx, 1);
    lua_sethook(L, stop_if_late, LUA_MASKCOUNT, 1000);

    if (luaL_loadbufferx(L, guest->script, strlen(guest->script), "=script", "t") != LUA_OK ||
        luaL_dostring(L, environment))
        return lua_error(L);
    lua_setupvalue(L, -2, 1);
    return 1;
}

static int call_watched(lua_State *L, struct guest *guest) {
    pthread_t watcher;
    sem_init(&guest->finished, 0, 0);
    if (pthread_create(&watcher, NULL, watch, guest) != 0)
        return LUA_ERRRUN;
    int status = lua_pcall(L, 0, 0, 0);
    sem_post(&guest->finished);
    pthread_join(watcher, NULL); /* before lua_close frees the context */
    sem_destroy(&guest->finished);
    return status;
}

static void run(const char *script) {
    struct guest guest = {.script = script};
    lua_State *L = lua_newstate(allocate, &guest);
    if (!L)
        return;
    lua_pushcfunction(L, prepare);
    lua_pushlightuserdata(L, &guest);
    if (lua_pcall(L, 1, 1, 0) != LUA_OK || call_watched(L, &guest) != LUA_OK)
        printf("refused: %s\n", lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "an error");
    lua_close(L);
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        run(argv[i]);
    return 0;
}
