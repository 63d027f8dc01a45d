/* What the interpreter's Lua half needs of the terminal. */
#ifndef INTERPRETER_TERMINAL_H
#define INTERPRETER_TERMINAL_H

#include <lua.h>
#include <radial.h>

/* Pushes the module that terminal.lua describes. */
int terminal_open(lua_State *L);
/* If all output goes to a terminal, slow fits show a progress line there. */
void terminal_show_progress(radial_context *ctx);

#endif
