#include "interrupt.h"

#include <lauxlib.h>
#include <signal.h>
#include <stdatomic.h>

/* Seconds that a Ctrl-C may go unanswered before a second one ends the process. */
enum { PATIENCE = 2 };

static lua_State *state;
static lua_State *_Atomic coroutine; /* the one that is running, if any is */
static radial_context *context;
static _Atomic double waiting_since;

bool interrupt_take(void) {
    if (atomic_exchange(&waiting_since, 0) == 0)
        return false;
    lua_sethook(state, NULL, 0, 0);
    radial_resume(context);
    return true;
}

/* Coroutines inherit a hook, so this may run where nothing is waiting any more. In one of them the
 * Ctrl-C stays waiting, to stop whatever resumed it as well. */
static void raise_in_lua(lua_State *L, lua_Debug *event) {
    (void)event;
    lua_sethook(L, NULL, 0, 0);
    if (coroutine ? waiting_since != 0 : interrupt_take()) {
        lua_pushliteral(L, "interrupted");
        lua_error(L);
    }
}

static void on_signal(int number) {
    double now = radial_clock();
    if (waiting_since == 0) {
        waiting_since = now;
    } else if (now - waiting_since > PATIENCE) {
        signal(number, SIG_DFL);
        raise(number);
    }
    radial_cancel(context);
    lua_sethook(coroutine ? coroutine : state, raise_in_lua,
                LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
}

/* A hook belongs to one coroutine, and Lua does not tell which is running. So this stands in for
 * its first upvalue, which resumes the second or else the first argument. */
static int resume_watched(lua_State *L) {
    lua_State *resumed = lua_tothread(L, lua_upvalueindex(2));
    luaL_argexpected(L, resumed || lua_isthread(L, 1), 1, "coroutine");
    lua_State *outer = atomic_exchange(&coroutine, resumed ? resumed : lua_tothread(L, 1));
    int count = lua_gettop(L);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    int status = lua_pcall(L, count, LUA_MULTRET, 0);
    coroutine = outer;
    if (waiting_since != 0)
        raise_in_lua(L, NULL);
    return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

static int wrap_watched(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    if (lua_getupvalue(L, -1, 1))
        lua_pushcclosure(L, resume_watched, 2);
    return 1;
}

static void watch_coroutines(lua_State *L) {
    lua_getglobal(L, "coroutine");
    lua_getfield(L, -1, "resume");
    lua_pushcclosure(L, resume_watched, 1);
    lua_setfield(L, -2, "resume");
    lua_getfield(L, -1, "wrap");
    lua_pushcclosure(L, wrap_watched, 1);
    lua_setfield(L, -2, "wrap");
    lua_pop(L, 1);
}

static int stop_watching(lua_State *L) {
    (void)L;
    signal(SIGINT, SIG_DFL);
    return 0;
}

void interrupt_watch(lua_State *L, radial_context *ctx) {
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    if (action.sa_handler == SIG_IGN) /* a background job */
        return;
    /* Newer than the context's finalizer, so it runs first when the state closes. */
    lua_newtable(L);
    lua_newtable(L);
    lua_pushcfunction(L, stop_watching);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &waiting_since);
    watch_coroutines(L);
    state = L;
    context = ctx;
    /* Without SA_RESTART, so that a blocked read returns. */
    action = (struct sigaction){.sa_handler = on_signal};
    sigaction(SIGINT, &action, NULL);
}
