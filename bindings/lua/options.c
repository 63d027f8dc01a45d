#include "options.h"

#include "callback.h"
#include "handle.h"
#include "values.h"

#include <string.h>

/* What Lua must give for each type of option. */
static const struct {
    int lua_type;
    const char *description;
    const struct type *type;
} kinds[] = {
    [RADIAL_OPTION_SIZE] = {LUA_TNUMBER, "a whole number"},
    [RADIAL_OPTION_SEED] = {LUA_TNUMBER, "a whole number"},
    [RADIAL_OPTION_NUMBER] = {LUA_TNUMBER, "a number"},
    [RADIAL_OPTION_FLAG] = {LUA_TBOOLEAN, "true or false"},
    [RADIAL_OPTION_TEXT] = {LUA_TSTRING, "a string"},
    [RADIAL_OPTION_TEXTS] = {LUA_TTABLE, "a list"},
    [RADIAL_OPTION_PAIRS] = {LUA_TTABLE, "a table"},
    [RADIAL_OPTION_MATRIX] = {LUA_TTABLE, "an array"},
    [RADIAL_OPTION_MIXTURE] = {LUA_TUSERDATA, "a mixture", &mixture_type},
    [RADIAL_OPTION_RBF] = {LUA_TUSERDATA, "an rbf", &rbf_type},
    [RADIAL_OPTION_CALLBACK] = {LUA_TFUNCTION, "a function"},
};

/* Whether the value on top suits this row of the table. */
static bool suits(lua_State *L, const radial_option *option) {
    if (kinds[option->type].type)
        return test_handle(L, -1, kinds[option->type].type);
    if (option->type == RADIAL_OPTION_TEXTS && lua_isstring(L, -1))
        return true;
    /* Not for centres, where a lone number would be meant as their count. */
    if (strcmp(option->name, "width") == 0 && lua_type(L, -1) == LUA_TNUMBER)
        return true;
    return lua_type(L, -1) == kinds[option->type].lua_type;
}

static const char **read_pairs(struct scope *scope, int index, const char *what) {
    lua_State *L = scope->L;
    lua_newtable(L);
    lua_Integer length = 0;
    for (lua_pushnil(L); lua_next(L, index);) {
        lua_rawseti(L, -3, length + 2);
        lua_pushvalue(L, -1);
        lua_rawseti(L, -3, length + 1);
        length += 2;
    }
    size_t count;
    return read_texts(scope, lua_gettop(L), what, &count);
}

static radial_matrix read_number_or_matrix(struct scope *scope, int index, const char *what) {
    if (lua_istable(scope->L, index))
        return read_matrix(scope, index, what);
    double *value = SCOPE_NEW(scope, double, 1, 1);
    *value = lua_tonumber(scope->L, index);
    return (radial_matrix){value, 1, 1};
}

/* Stores the value on top. */
static void store(struct scope *scope, const radial_option *option, const char *what, void *into) {
    lua_State *L = scope->L;
    void *field = (char *)into + option->offset;
    int value = lua_gettop(L);
    size_t count;
    switch (option->type) {
    case RADIAL_OPTION_SIZE:
    case RADIAL_OPTION_NUMBER:
        scope_check(scope,
                    radial_option_store_number(scope->ctx, option, into, lua_tonumber(L, value)));
        break;
    case RADIAL_OPTION_SEED: *(uint64_t *)field = (uint64_t)read_integer(L, value, what); break;
    case RADIAL_OPTION_FLAG: *(int *)field = lua_toboolean(L, value); break;
    case RADIAL_OPTION_TEXT: *(const char **)field = read_text(scope, value, what); break;
    case RADIAL_OPTION_TEXTS:
        *(const char *const **)field = read_texts(scope, value, what, &count);
        break;
    case RADIAL_OPTION_PAIRS: *(const char *const **)field = read_pairs(scope, value, what); break;
    case RADIAL_OPTION_MATRIX:
        *(radial_matrix *)field = read_number_or_matrix(scope, value, what);
        break;
    case RADIAL_OPTION_MIXTURE:
    case RADIAL_OPTION_RBF:
        *(const void **)field = pin_object(scope, value, kinds[option->type].type);
        break;
    case RADIAL_OPTION_CALLBACK: *(radial_callback *)field = read_callback(scope); break;
    }
}

static _Noreturn void raise_unsuited(lua_State *L, const radial_option *table, const char *name,
                                     const char *what) {
    int value = lua_gettop(L);
    for (const radial_option *option = table; option->name; option++)
        if (strcmp(option->name, name) == 0)
            lua_pushfstring(L, lua_gettop(L) > value ? " or %s" : "%s",
                            kinds[option->type].description);
    lua_concat(L, lua_gettop(L) - value);
    raise_expected(L, value, what, lua_tostring(L, -1));
}

static void read_option(struct scope *scope, int index, const radial_option *table,
                        const char *name, void *into) {
    lua_State *L = scope->L;
    int top = lua_gettop(L);
    const char *what = lua_pushfstring(L, "option '%s'", name);
    get_field(L, index, name);
    const radial_option *option = table;
    while (option->name && !(strcmp(option->name, name) == 0 && suits(L, option)))
        option++;
    if (!option->name)
        raise_unsuited(L, table, name, what);
    store(scope, option, what, into);
    lua_settop(L, top);
}

static size_t count_rows(const radial_option *table) {
    size_t count = 0;
    while (table && table[count].name)
        count++;
    return count;
}

void read_options(struct scope *scope, int index, const struct options *options, void *into) {
    if (lua_isnil(scope->L, index))
        return;
    size_t given, rows = count_rows(options->table), count = 0;
    const char **keys = read_keys(scope, index, "the options", &given);
    const char **names = SCOPE_NEW(scope, const char *, rows + COUNT_OF(options->others), 1);
    for (; count < rows; count++)
        names[count] = options->table[count].name;
    for (const char *const *other = options->others; *other; other++)
        names[count++] = *other;
    for (size_t i = 0; i < given; i++) {
        size_t found;
        scope_check(scope, radial_choose(scope->ctx, "option", keys[i], names, count, sizeof *names,
                                         &found));
        if (found < rows)
            read_option(scope, index, options->table, keys[i], into);
    }
}

static void append_once(lua_State *L, const char *name) {
    lua_pushstring(L, name);
    lua_Integer i = 1;
    for (; lua_rawgeti(L, -2, i) != LUA_TNIL && !lua_rawequal(L, -1, -2); i++)
        lua_pop(L, 1);
    lua_pop(L, 1);
    lua_rawseti(L, -2, i);
}

void push_option_names(lua_State *L, const struct options *options) {
    lua_newtable(L);
    for (const radial_option *option = options->table; option && option->name; option++)
        append_once(L, option->name);
    for (const char *const *other = options->others; *other; other++)
        append_once(L, *other);
}
