#include "printable.h"

#include <lauxlib.h>
#include <radial.h>
#include <string.h>

int push_printable(lua_State *L) {
    size_t length;
    const char *text = luaL_checklstring(L, lua_gettop(L) > 0 ? lua_gettop(L) : 1, &length);
    luaL_Buffer buffer;
    char *copy = memcpy(luaL_buffinitsize(L, &buffer, length), text, length);
    luaL_pushresultsize(&buffer, radial_printable(copy, length));
    return 1;
}
