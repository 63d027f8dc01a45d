/* The `radial` program: a Lua state with the module open, handed to main.lua. */
#include "interrupt.h"
#include "terminal.h"

#include <lauxlib.h>
#include <lualib.h>
#include <radial_lua.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_INTERRUPTED = 128 + SIGINT };

/* Lua files, which cli.mk turns into the rows of these tables. */
struct part {
    const char *name;
    const unsigned char *source;
};

static const struct part own_parts[] = {
#include "cli.inc"
    {NULL, NULL}};

static const struct part shipped_scripts[] = {
#include "scripts.inc"
    {NULL, NULL}};

/* Pushes the part as a function, if there is one of that name. */
static int load_part(lua_State *L, const struct part *part, const char *name) {
    while (part->name && strcmp(part->name, name) != 0)
        part++;
    if (!part->name)
        return 0;
    const char *source = (const char *)part->source;
    if (luaL_loadbuffer(L, source, strlen(source), lua_pushfstring(L, "=radial.%s", name)))
        lua_error(L);
    return 1;
}

static int load_shipped_script(lua_State *L) {
    return load_part(L, shipped_scripts, luaL_checkstring(L, 1));
}

static int load_module_part(lua_State *L) {
    radial_lua_require(L, lua_tostring(L, 1));
    return 1;
}

/* The first of package.searchers, so that no file in the user's folder stands in for ours. */
static int search_parts(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    if (strncmp(name, "radial.", strlen("radial.")) == 0) {
        lua_pushcfunction(L, load_module_part);
        return 1;
    }
    return load_part(L, own_parts, name);
}

static void open_libraries(lua_State *L) {
    luaL_openlibs(L);
    luaL_requiref(L, "radial", luaopen_radial, true);
    luaL_requiref(L, "cli.terminal", terminal_open, false);
    lua_pushcfunction(L, load_shipped_script);
    lua_setfield(L, -2, "shipped_script");
    if (luaL_loadstring(L, "table.insert(package.searchers, 1, (...))"))
        lua_error(L);
    lua_pushcfunction(L, search_parts);
    lua_call(L, 1, 0);
}

static int run(lua_State *L) {
    char **words = lua_touserdata(L, 1);
    open_libraries(L);
    radial_context *ctx = radial_lua_context(L);
    terminal_show_progress(ctx);
    interrupt_watch(L, ctx);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "cli.main");
    lua_call(L, 1, 1);
    lua_newtable(L);
    for (int i = 0; words[i]; i++) {
        lua_pushstring(L, words[i]);
        lua_rawseti(L, -2, i);
    }
    lua_call(L, 1, 1);
    return 1;
}

int main(int argc, char **argv) {
    (void)argc;
    lua_State *L = luaL_newstate();
    if (!L) {
        fputs("radial: not enough memory\n", stderr);
        return EXIT_FAILURE;
    }
    lua_pushcfunction(L, run);
    lua_pushlightuserdata(L, argv);
    int status = EXIT_FAILURE;
    if (lua_pcall(L, 1, 1, 0) == LUA_OK)
        status = (int)lua_tointeger(L, -1);
    else
        fprintf(stderr, "radial: %s\n", lua_tostring(L, -1));
    lua_close(L);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS) {
        fputs("radial: cannot write to standard output\n", stderr);
        status = EXIT_FAILURE;
    }
    /* A shell stops its own loop only if the signal itself ends us. */
    if (status == EXIT_INTERRUPTED)
        raise(SIGINT);
    return status;
}
