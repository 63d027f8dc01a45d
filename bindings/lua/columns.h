/* The methods of a network that answer column by column. */
#ifndef BINDINGS_COLUMNS_H
#define BINDINGS_COLUMNS_H

#include <lua.h>

int rbf_gradient(lua_State *L);
int rbf_unseen(lua_State *L);

#endif
