#include "state.h"

enum { LEAST_COLLECTED = 1 << 20 };

static const char state_key;

void raise_error(lua_State *L, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    luaL_where(L, 1);
    lua_pushvfstring(L, format, arguments);
    va_end(arguments);
    lua_concat(L, 2);
    lua_error(L);
    __builtin_unreachable();
}

static int free_state(lua_State *L) {
    struct state *state = lua_touserdata(L, 1);
    radial_context_free(state->ctx);
    state->ctx = NULL;
    return 0;
}

static struct state *new_state(lua_State *L) {
    struct state *state = lua_newuserdatauv(L, sizeof *state, 0);
    *state = (struct state){0};
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, free_state);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    state->ctx = radial_context_new(NULL);
    if (!state->ctx)
        raise_error(L, "not enough memory");
    lua_rawsetp(L, LUA_REGISTRYINDEX, &state_key);
    return state;
}

struct state *get_state(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &state_key);
    struct state *state = lua_touserdata(L, -1);
    lua_pop(L, 1);
    if (!state)
        return new_state(L);
    if (!state->ctx)
        raise_error(L, "radial has shut down with its Lua state");
    return state;
}

radial_context *radial_lua_context(lua_State *L) {
    return get_state(L)->ctx;
}

/* A collection takes time in proportion to Lua's heap, so it waits for that much growth, unless
 * half of the room under the limit has gone. Only a full one reaches the old generation. */
void collect_if_due(lua_State *L, struct state *state) {
    size_t used = radial_memory_used(state->ctx);
    if (used <= state->live_bytes) {
        state->live_bytes = used;
        return;
    }
    size_t growth = used - state->live_bytes;
    size_t limit = radial_memory_limit(state->ctx);
    bool cramped = used >= limit || growth >= limit - used;
    if ((!cramped && growth < LEAST_COLLECTED) || lua_gc(L, LUA_GCISRUNNING) != 1)
        return;
    if (cramped || growth >= state->live_bytes / 2 + 1024 * (size_t)lua_gc(L, LUA_GCCOUNT)) {
        lua_gc(L, LUA_GCCOLLECT);
        state->live_bytes = radial_memory_used(state->ctx);
    }
}
