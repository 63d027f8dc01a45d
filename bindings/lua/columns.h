/* The fields and methods of a network that speak of its columns. */
#ifndef BINDINGS_COLUMNS_H
#define BINDINGS_COLUMNS_H

#include "scope.h"

void push_features(struct scope *scope, const void *net);
void push_ranges(struct scope *scope, const void *net);
int rbf_gradient(lua_State *L);
int rbf_outlying(lua_State *L);
int rbf_unseen(lua_State *L);

#endif
