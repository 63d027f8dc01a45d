#include "callback.h"

#include "values.h"

/* Takes the script's function, the step and the scope. */
static int call_on_step(lua_State *L) {
    const radial_step *step = lua_touserdata(L, 2);
    struct scope *scope = lua_touserdata(L, 3);
    lua_settop(L, 1);
    lua_createtable(L, 0, 5);
    set_text(L, "method", step->method);
    set_count(L, "iteration", step->iteration);
    set_count(L, "size", step->size);
    set_number(L, "score", step->score);
    set_number(L, "seconds", step->seconds);
    lua_call(L, 1, 1);
    scope_check_watched(scope);
    return 1;
}

/* No Lua error may jump over the engine's frames. */
static radial_verdict on_step(void *user, const radial_step *step) {
    struct scope *scope = user;
    lua_State *L = scope->L;
    if (scope->callback_failed)
        return RADIAL_ABORT;
    lua_pushcfunction(L, call_on_step);
    lua_getiuservalue(L, scope->index, 1);
    lua_pushlightuserdata(L, (void *)step);
    lua_pushlightuserdata(L, scope);
    scope->state->running_callbacks++;
    scope->callback_failed = lua_pcall(L, 3, 1, 0) != LUA_OK;
    scope->state->running_callbacks--;
    if (scope->callback_failed)
        return RADIAL_ABORT;
    bool stop = lua_isboolean(L, -1) && !lua_toboolean(L, -1);
    lua_pop(L, 1);
    return stop ? RADIAL_STOP : RADIAL_CONTINUE;
}

radial_callback read_callback(struct scope *scope) {
    lua_setiuservalue(scope->L, scope->index, 1);
    return (radial_callback){on_step, scope};
}
