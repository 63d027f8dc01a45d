#include "values.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAMES_SHOWN = 6 };

void set_text(lua_State *L, const char *name, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, name);
}

void set_count(lua_State *L, const char *name, size_t count) {
    lua_pushinteger(L, (lua_Integer)count);
    lua_setfield(L, -2, name);
}

void set_number(lua_State *L, const char *name, double number) {
    if (isnan(number))
        return;
    lua_pushnumber(L, number);
    lua_setfield(L, -2, name);
}

void push_array(lua_State *L, size_t count) {
    if (count > INT_MAX)
        raise_error(L, "%I values are too many for a Lua table", (lua_Integer)count);
    lua_createtable(L, (int)count, 0);
}

void push_whole(lua_State *L, double number) {
    lua_Integer whole;
    if (lua_numbertointeger(number, &whole) && (double)whole == number)
        lua_pushinteger(L, whole);
    else
        lua_pushnumber(L, number);
}

void push_numbers(lua_State *L, const double *numbers, size_t count) {
    push_array(L, count);
    for (size_t i = 0; i < count; i++) {
        lua_pushnumber(L, numbers[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

void push_wholes(lua_State *L, const double *numbers, size_t count) {
    push_array(L, count);
    for (size_t i = 0; i < count; i++) {
        push_whole(L, numbers[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

void push_matrix(lua_State *L, const double *values, size_t rows, size_t columns) {
    push_array(L, rows);
    for (size_t i = 0; i < rows; i++) {
        push_numbers(L, values + i * columns, columns);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

void push_texts(lua_State *L, const char *const *texts, size_t count) {
    push_array(L, count);
    for (size_t i = 0; i < count; i++) {
        lua_pushstring(L, texts[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

void push_field_names(lua_State *L, const radial_field *fields, size_t count) {
    lua_newtable(L);
    lua_Integer used = 0;
    for (size_t i = 0; i < count; i++) {
        if (fields[i].ignored)
            continue;
        lua_pushstring(L, fields[i].name);
        lua_rawseti(L, -2, ++used);
    }
}

static void push_items(lua_State *L, const radial_value *parent) {
    luaL_checkstack(L, 4, "the report is nested too deeply");
    lua_newtable(L);
    lua_Integer position = 0;
    for (const radial_value *item = parent->first; item; item = item->next) {
        push_report(L, item);
        if (parent->kind == RADIAL_VALUE_RECORD)
            lua_setfield(L, -2, item->name);
        else
            lua_rawseti(L, -2, ++position);
    }
}

void push_report(lua_State *L, const radial_value *value) {
    switch (value->kind) {
    case RADIAL_VALUE_NUMBER: lua_pushnumber(L, value->number); break;
    case RADIAL_VALUE_COUNT: push_whole(L, value->number); break;
    case RADIAL_VALUE_FLAG: lua_pushboolean(L, value->number != 0); break;
    case RADIAL_VALUE_TEXT: lua_pushstring(L, value->text); break;
    case RADIAL_VALUE_NUMBERS: push_numbers(L, value->numbers, value->count); break;
    case RADIAL_VALUE_LIST:
    case RADIAL_VALUE_RECORD: push_items(L, value); break;
    }
}

const char *method_of(const radial_value *report) {
    const radial_value *method = radial_value_get(report, "method");
    return method && method->text ? method->text : "unknown";
}

/* The names live in __index, so that # and pairs still see a plain array. */
void alias_items(lua_State *L) {
    int names = lua_gettop(L), array = names - 1;
    lua_createtable(L, 0, 1);
    lua_newtable(L);
    for (lua_Integer i = 1; lua_rawgeti(L, names, i) != LUA_TNIL; i++) {
        lua_rawgeti(L, array, i);
        lua_rawset(L, -3);
    }
    lua_pop(L, 1);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, array);
    lua_pop(L, 1);
}

const char *abridge_names(lua_State *L) {
    int names = lua_gettop(L);
    lua_Integer count = (lua_Integer)lua_rawlen(L, names);
    lua_Integer shown = count > NAMES_SHOWN ? NAMES_SHOWN - 2 : count;
    lua_pushstring(L, count ? "" : "none");
    for (lua_Integer i = 1; i <= shown; i++) {
        lua_pushstring(L, i > 1 ? ", " : "");
        lua_rawgeti(L, names, i);
        lua_concat(L, 3);
    }
    if (shown < count) {
        lua_pushfstring(L, " and %I more", count - shown);
        lua_concat(L, 2);
    }
    lua_replace(L, names);
    return lua_tostring(L, names);
}

int get_field(lua_State *L, int index, const char *name) {
    if (!lua_istable(L, index)) {
        lua_pushnil(L);
        return LUA_TNIL;
    }
    index = lua_absindex(L, index);
    lua_pushstring(L, name);
    return lua_rawget(L, index);
}

void raise_expected(lua_State *L, int index, const char *what, const char *expected) {
    index = lua_absindex(L, index);
    const char *found = luaL_typename(L, index);
    if (lua_type(L, index) == LUA_TNUMBER)
        found = luaL_tolstring(L, index, NULL);
    else if (luaL_getmetafield(L, index, "__name") == LUA_TSTRING)
        found = lua_tostring(L, -1);
    raise_error(L, "%s must be %s, got %s", what, expected, found);
}

size_t read_length(lua_State *L, int index, const char *what) {
    if (!lua_istable(L, index))
        raise_expected(L, index, what, "an array");
    size_t length = lua_rawlen(L, index);
    if (length > 0)
        return length;
    index = lua_absindex(L, index);
    lua_pushnil(L);
    if (lua_next(L, index))
        raise_error(L, "%s must be an array, got a table with other keys", what);
    return 0;
}

lua_Integer read_integer(lua_State *L, int index, const char *what) {
    int whole;
    lua_Integer value = lua_tointegerx(L, index, &whole);
    if (!whole || lua_type(L, index) != LUA_TNUMBER)
        raise_expected(L, index, what, "a whole number");
    return value;
}

size_t read_size(lua_State *L, int index, const char *what, double least, double most) {
    lua_Integer value = read_integer(L, index, what);
    if ((double)value < least || (double)value > most)
        raise_error(L, "%s must be from %I to %I, got %I", what, (lua_Integer)least,
                    (lua_Integer)fmin(most, 0x1p62), value);
    return (size_t)value;
}

const char *read_text(struct scope *scope, int index, const char *what) {
    if (lua_type(scope->L, index) != LUA_TSTRING)
        raise_expected(scope->L, index, what, "a string");
    size_t length;
    const char *text = lua_tolstring(scope->L, index, &length);
    if (strlen(text) != length)
        raise_error(scope->L, "%s contains a zero byte", what);
    return memcpy(SCOPE_NEW(scope, char, length + 1, 1), text, length + 1);
}

const char **read_texts(struct scope *scope, int index, const char *what, size_t *count) {
    lua_State *L = scope->L;
    bool list = lua_istable(L, index);
    *count = list ? read_length(L, index, what) : 1;
    const char **texts = SCOPE_NEW(scope, const char *, *count + 1, 1);
    for (size_t i = 0; i < *count; i++) {
        if (list)
            lua_rawgeti(L, index, (lua_Integer)i + 1);
        else
            lua_pushvalue(L, index);
        lua_tostring(L, -1); /* turns a number into text */
        texts[i] = read_text(scope, -1, what);
        lua_pop(L, 1);
    }
    texts[*count] = NULL;
    return texts;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Nothing here runs the collector, so no finalizer can change the table between the two passes. */
const char **read_keys(struct scope *scope, int index, const char *what, size_t *count) {
    lua_State *L = scope->L;
    index = lua_absindex(L, index);
    if (!lua_istable(L, index))
        raise_expected(L, index, what, "a table");
    *count = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1), ++*count)
        if (lua_type(L, -2) != LUA_TSTRING)
            raise_error(L, "%s must be keyed by name, as in { name = value }", what);
    const char **keys = SCOPE_NEW(scope, const char *, *count + 1, 1);
    const char **key = keys;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
        *key++ = read_text(scope, -2, "a name");
    *key = NULL;
    qsort(keys, *count, sizeof *keys, compare_texts);
    return keys;
}

/* `row` places the numbers within `what`; it is 0 if they are all of it. */
static void read_row(lua_State *L, int index, const char *what, size_t row, double *numbers,
                     size_t count) {
    index = lua_absindex(L, index);
    bool fits = lua_istable(L, index) && lua_rawlen(L, index) == count;
    size_t i = 0;
    for (; fits && i < count && lua_rawgeti(L, index, (lua_Integer)i + 1) == LUA_TNUMBER; i++) {
        numbers[i] = lua_tonumber(L, -1);
        lua_pop(L, 1);
    }
    if (fits && i == count)
        return;
    int culprit = lua_gettop(L);
    if (row)
        what = lua_pushfstring(L, "row %I of %s", (lua_Integer)row, what);
    if (!fits)
        raise_error(L, "%s has %I values, expected %I", what,
                    (lua_Integer)read_length(L, index, what), (lua_Integer)count);
    raise_expected(L, culprit, lua_pushfstring(L, "value %I of %s", (lua_Integer)i + 1, what),
                   "a number");
}

void read_numbers(lua_State *L, int index, const char *what, double *numbers, size_t count) {
    read_row(L, index, what, 0, numbers, count);
}

radial_matrix read_matrix(struct scope *scope, int index, const char *what) {
    lua_State *L = scope->L;
    index = lua_absindex(L, index);
    size_t rows = read_length(L, index, what);
    bool nested = lua_rawgeti(L, index, 1) == LUA_TTABLE;
    size_t columns = nested ? lua_rawlen(L, -1) : 1;
    lua_pop(L, 1);
    if (rows == 0 || columns == 0)
        raise_error(L, "%s is empty", what);
    double *values = SCOPE_NEW(scope, double, rows, columns);
    if (!nested)
        read_numbers(L, index, what, values, rows);
    for (size_t i = 0; nested && i < rows; i++) {
        lua_rawgeti(L, index, (lua_Integer)i + 1);
        read_row(L, -1, what, i + 1, values + i * columns, columns);
        lua_pop(L, 1);
    }
    return (radial_matrix){values, rows, columns};
}
