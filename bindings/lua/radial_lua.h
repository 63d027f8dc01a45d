/*
 * radial for a program that owns a Lua 5.4 state. Like Lua's auxiliary library, these functions
 * raise a Lua error when they fail.
 */
#ifndef RADIAL_LUA_H
#define RADIAL_LUA_H

#include "radial.h"

#ifdef __cplusplus
extern "C" {
#endif
#include <lua.h>
#pragma GCC visibility push(default)

/* For luaL_requiref. The module uses Lua's base, math, string, table and utf8 libraries. */
int luaopen_radial(lua_State *L);
/* The same, but from now on radial touches no file, starts no process and keeps the host's number
 * of threads in this state. */
int luaopen_radial_confined(lua_State *L);

/* The state's own context, for setting limits and cancelling. It is freed by lua_close. */
radial_context *radial_lua_context(lua_State *L);

/* Lua takes a reference of its own. */
void radial_lua_push_dataset(lua_State *L, const radial_dataset *data);
void radial_lua_push_mixture(lua_State *L, const radial_mixture *mix);
void radial_lua_push_rbf(lua_State *L, const radial_rbf *net);

/* These borrow: retain the object before running more Lua, which may close it. */
const radial_dataset *radial_lua_check_dataset(lua_State *L, int index);
const radial_mixture *radial_lua_check_mixture(lua_State *L, int index);
const radial_rbf *radial_lua_check_rbf(lua_State *L, int index);

/* Pushes one of the module's own parts, such as "radial.native". For front ends like the REPL. */
void radial_lua_require(lua_State *L, const char *name);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
