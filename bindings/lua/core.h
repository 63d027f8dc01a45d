/* The two parts of the module that are written in C. */
#ifndef BINDINGS_CORE_H
#define BINDINGS_CORE_H

#include <lua.h>

/* "radial.core": the functions that scripts call. */
int open_core(lua_State *L);
/* "radial.native": what the Lua half and the REPL need besides. */
int open_native(lua_State *L);

#endif
