/* Users' text, made safe to show on a terminal. */
#ifndef BINDINGS_PRINTABLE_H
#define BINDINGS_PRINTABLE_H

#include <lua.h>

/* Pushes the printable form of the string on top. Also a Lua function of one argument. */
int push_printable(lua_State *L);

#endif
