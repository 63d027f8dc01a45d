/* How wide a text is on a terminal. */
#ifndef BINDINGS_WIDTH_H
#define BINDINGS_WIDTH_H

#include <lua.h>

/* Of a code point: 0 for a combining mark, 2 for a wide character, else 1. */
int push_character_width(lua_State *L);

#endif
