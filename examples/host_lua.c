/*
 * A host that owns a Lua state. As rows arrive it hands the latest to a user's script, takes back
 * the network that the script trains, and predicts with it from C.
 *     cc host_lua.c $(pkg-config --cflags --libs radial lua5.4)
 *     ./a.out [script]
 */
#include <radial_lua.h>

#include <lauxlib.h>
#include <lualib.h>
#include <math.h>
#include <stdio.h>

enum { WINDOW = 200, REFIT_EVERY = 100, ARRIVALS = 700 };

static const char default_script[] =
    "function refit(window, previous)\n"
    "    local data = window:with{ target = 'y' }\n"
    "    return radial.rbf(data, previous and { init = previous } or { units = 8 })\n"
    "end";

struct host {
    const char *script;
    double x[WINDOW], y[WINDOW]; /* a ring */
    radial_dataset *window;
    radial_rbf *net;
};

/* The ring will be overwritten while the script may still hold the dataset, so it gets a copy. */
static void refit(lua_State *L, struct host *host) {
    const radial_column columns[] = {{"x", RADIAL_FLOAT64, host->x, 0},
                                     {"y", RADIAL_FLOAT64, host->y, 0}};
    radial_context *ctx = radial_lua_context(L);
    radial_dataset_release(host->window);
    if (radial_dataset_copy(ctx, WINDOW, columns, 2, &host->window) != RADIAL_OK)
        luaL_error(L, "%s", radial_message(ctx));

    lua_getglobal(L, "refit");
    radial_lua_push_dataset(L, host->window);
    if (host->net)
        radial_lua_push_rbf(L, host->net);
    lua_call(L, host->net ? 2 : 1, 1);

    const radial_rbf *net = radial_lua_check_rbf(L, -1);
    radial_rbf_parameters shape = radial_rbf_get(net);
    if (shape.inputs != 1 || shape.outputs != 1)
        luaL_error(L, "refit must return a network with one input and one output");
    radial_rbf_release(host->net);
    host->net = radial_rbf_retain(net);
    lua_pop(L, 1);
}

/* Runs protected, so that any error in it ends up in main. */
static int serve(lua_State *L) {
    struct host *host = lua_touserdata(L, 1);
    luaL_openlibs(L);
    luaL_requiref(L, "radial", luaopen_radial, 1);
    if (host->script ? luaL_dofile(L, host->script) : luaL_dostring(L, default_script))
        return lua_error(L);

    double squares = 0;
    for (int t = 1; t <= ARRIVALS; t++) {
        double x = 3 * sin(t), y = sin(x + t / 2000.0); /* the law drifts */
        double expected = y;
        if (host->net)
            radial_rbf_predict_row(host->net, &x, &expected);
        squares += (y - expected) * (y - expected);
        host->x[t % WINDOW] = x;
        host->y[t % WINDOW] = y;
        if (t < WINDOW || t % REFIT_EVERY != 0)
            continue;
        if (host->net)
            printf("up to row %d: error %.3f\n", t, sqrt(squares / REFIT_EVERY));
        squares = 0;
        refit(L, host);
    }
    return 0;
}

int main(int argc, char **argv) {
    struct host host = {.script = argc > 1 ? argv[1] : NULL};
    lua_State *L = luaL_newstate();
    if (!L)
        return 1;
    lua_pushcfunction(L, serve);
    lua_pushlightuserdata(L, &host);
    int status = lua_pcall(L, 1, 0, 0);
    if (status != LUA_OK)
        fprintf(stderr, "%s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "the script failed");
    lua_close(L);
    radial_dataset_release(host.window);
    radial_rbf_release(host.net);
    return status == LUA_OK ? 0 : 1;
}
