/* Ctrl-C: cancels the engine's work, then raises the error "interrupted" in Lua. */
#ifndef INTERPRETER_INTERRUPT_H
#define INTERPRETER_INTERRUPT_H

#include <lua.h>
#include <radial.h>

/* Lasts until the state is closed. */
void interrupt_watch(lua_State *L, radial_context *ctx);
/* Whether a Ctrl-C is waiting, which then raises no error. */
bool interrupt_take(void);

#endif
