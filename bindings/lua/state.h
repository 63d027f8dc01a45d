/* What the module keeps for each Lua state. */
#ifndef BINDINGS_STATE_H
#define BINDINGS_STATE_H

#include "radial_lua.h"

#include <lauxlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

struct state {
    radial_context *ctx;
    size_t live_bytes; /* of the engine, after the last collection */
    int running_callbacks;
    bool confined;
};

struct state *get_state(lua_State *L);

/* Lua's collector cannot see the engine's buffers, so this runs it when they have grown. */
void collect_if_due(lua_State *L, struct state *state);

/* luaL_error, for the compiler's sake declared not to return. */
_Noreturn void raise_error(lua_State *L, const char *format, ...);

#endif
