#include "interrupt.h"

#include <signal.h>
#include <stdatomic.h>

/* Seconds that a Ctrl-C may go unanswered before a second one ends the process. */
enum { PATIENCE = 2 };

static lua_State *state;
static radial_context *context;
static _Atomic double waiting_since;

bool interrupt_take(void) {
    if (atomic_exchange(&waiting_since, 0) == 0)
        return false;
    lua_sethook(state, NULL, 0, 0);
    radial_resume(context);
    return true;
}

/* Coroutines inherit a hook, so this may run where nothing is waiting any more. */
static void raise_in_lua(lua_State *L, lua_Debug *event) {
    (void)event;
    lua_sethook(L, NULL, 0, 0);
    if (interrupt_take()) {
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
    lua_sethook(state, raise_in_lua, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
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
    state = L;
    context = ctx;
    /* Without SA_RESTART, so that a blocked read returns. */
    action = (struct sigaction){.sa_handler = on_signal};
    sigaction(SIGINT, &action, NULL);
}
