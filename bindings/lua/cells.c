#include "cells.h"

#include "handle.h"
#include "values.h"

#include <math.h>
#include <string.h>

enum { CELLS_AT_ONCE = 512 };

/* Doubles hold every whole number up to this. */
static const lua_Integer exact_limit = (lua_Integer)1 << 53;

union cell {
    int64_t whole;
    double number;
    const char *text;
};

/*
 * Columns being filled from the top. Each starts as whole numbers and changes type as it learns
 * better. Texts are borrowed from Lua, so the collector must not run before the draft is finished.
 */
struct draft {
    struct scope *scope;
    radial_column *columns;
    union cell *cells; /* column by column */
    size_t rows, count;
    /* Where a cell among fractions or missing cells is a whole number that its double rounds, that
     * number, and elsewhere 0. NULL if there is none. */
    int64_t *exact;
};

static struct draft new_draft(struct scope *scope, const char **names, size_t rows, size_t count) {
    if (count > RADIAL_MAX_COLUMNS)
        raise_error(scope->L, "a dataset has at most %d columns, got %I", RADIAL_MAX_COLUMNS,
                    (lua_Integer)count);
    struct draft draft = {scope, SCOPE_NEW(scope, radial_column, count, 1),
                          SCOPE_NEW(scope, union cell, rows, count), rows, count};
    for (size_t j = 0; j < count; j++)
        draft.columns[j] = (radial_column){names ? names[j] : NULL, RADIAL_INT64,
                                           draft.cells + j * rows, sizeof(union cell)};
    return draft;
}

/* A column that is appended to keeps long integers exact, so each row is picked from its cells
 * followed by these. */
static const radial_dataset *restore_exact(const struct draft *draft, const radial_dataset *data,
                                           size_t column) {
    struct scope *scope = draft->scope;
    const int64_t *exact = draft->exact + column * draft->rows;
    size_t *picks = SCOPE_NEW(scope, size_t, draft->rows, 1);
    bool any = false;
    for (size_t i = 0; i < draft->rows; i++) {
        picks[i] = exact[i] ? draft->rows + i : i;
        any |= exact[i] != 0;
    }
    if (!any)
        return data;
    const char *name = radial_column_name(data, column);
    radial_column parts[] = {draft->columns[column], {name, RADIAL_INT64, exact}};
    parts[0].name = name;
    radial_dataset **rounded = temporary(scope, &dataset_type);
    radial_dataset **whole = temporary(scope, &dataset_type);
    radial_dataset **both = temporary(scope, &dataset_type);
    radial_dataset **picked = temporary(scope, &dataset_type);
    radial_dataset **result = temporary(scope, &dataset_type);
    scope_check(scope, radial_dataset_wrap(scope->ctx, draft->rows, &parts[0], 1, rounded));
    scope_check(scope, radial_dataset_wrap(scope->ctx, draft->rows, &parts[1], 1, whole));
    scope_check(scope, radial_dataset_append(scope->ctx, *rounded, *whole, both));
    scope_check(scope, radial_dataset_rows(scope->ctx, *both, picks, draft->rows, picked));
    scope_check(scope, radial_dataset_add(scope->ctx, data, name, *picked, 0, result));
    return *result;
}

static const radial_dataset *finish(const struct draft *draft) {
    struct scope *scope = draft->scope;
    radial_dataset **data = temporary(scope, &dataset_type);
    scope_check(scope,
                radial_dataset_copy(scope->ctx, draft->rows, draft->columns, draft->count, data));
    const radial_dataset *result = *data;
    for (size_t j = 0; draft->exact && j < draft->count; j++)
        result = restore_exact(draft, result, j);
    return result;
}

static _Noreturn void raise_at_cell(const struct draft *draft, size_t row, size_t column,
                                    const char *expected) {
    lua_State *L = draft->scope->L;
    const char *name = draft->columns[column].name;
    int value = lua_gettop(L);
    if (name)
        lua_pushfstring(L, "row %I, column '%s'", (lua_Integer)row + 1, name);
    else
        lua_pushfstring(L, "row %I, column %I", (lua_Integer)row + 1, (lua_Integer)column + 1);
    raise_expected(L, value, lua_tostring(L, -1), expected);
}

static void put_text(struct draft *draft, size_t row, size_t column) {
    union cell *cells = draft->cells + column * draft->rows;
    radial_type *type = &draft->columns[column].type;
    for (size_t i = 0; *type != RADIAL_TEXT && i < row; i++) {
        if (*type == RADIAL_INT64 || !isnan(cells[i].number))
            raise_at_cell(draft, row, column, "a number like those above it");
        cells[i].text = NULL;
    }
    *type = RADIAL_TEXT;
    size_t length;
    cells[row].text = lua_tolstring(draft->scope->L, -1, &length);
    if (strlen(cells[row].text) != length)
        raise_at_cell(draft, row, column, "free of zero bytes");
}

static double round_whole(struct draft *draft, size_t row, size_t column, int64_t whole) {
    if (whole >= -exact_limit && whole <= exact_limit)
        return (double)whole;
    if (!draft->exact)
        draft->exact = memset(SCOPE_NEW(draft->scope, int64_t, draft->rows, draft->count), 0,
                              draft->rows * draft->count * sizeof *draft->exact);
    draft->exact[column * draft->rows + row] = whole;
    return (double)whole;
}

static void put_number(struct draft *draft, size_t row, size_t column, double number) {
    union cell *cells = draft->cells + column * draft->rows;
    radial_type *type = &draft->columns[column].type;
    if (*type == RADIAL_TEXT) {
        if (!isnan(number))
            raise_at_cell(draft, row, column, "a string like those above it");
        cells[row].text = NULL;
        return;
    }
    for (size_t i = 0; *type == RADIAL_INT64 && i < row; i++)
        cells[i].number = round_whole(draft, i, column, cells[i].whole);
    *type = RADIAL_FLOAT64;
    cells[row].number = number;
}

/* Stores the value on top, whose Lua type is `type`, and leaves it there. */
static inline void put(struct draft *draft, size_t row, size_t column, int type) {
    lua_State *L = draft->scope->L;
    union cell *cell = &draft->cells[column * draft->rows + row];
    if (type == LUA_TNUMBER && draft->columns[column].type == RADIAL_FLOAT64) {
        cell->number = lua_tonumber(L, -1);
        if (fabs(cell->number) >= (double)exact_limit && lua_isinteger(L, -1))
            round_whole(draft, row, column, lua_tointeger(L, -1));
    } else if (type == LUA_TNUMBER) {
        bool whole = draft->columns[column].type == RADIAL_INT64 && lua_isinteger(L, -1);
        cell->whole = whole ? lua_tointeger(L, -1) : 0;
        if (!whole)
            put_number(draft, row, column, lua_tonumber(L, -1));
    } else if (type == LUA_TSTRING) {
        put_text(draft, row, column);
    } else {
        raise_at_cell(draft, row, column,
                      type == LUA_TNIL ? "a number or a string (0/0 if it is missing)"
                                       : "a number or a string");
    }
}

const radial_dataset *read_column(struct scope *scope, int index, const char *name, size_t rows) {
    lua_State *L = scope->L;
    index = lua_absindex(L, index);
    if (lua_rawlen(L, index) != rows)
        raise_error(L, "'%s' has %I values, but the dataset has %I rows", name,
                    (lua_Integer)lua_rawlen(L, index), (lua_Integer)rows);
    struct draft draft = new_draft(scope, &name, rows, 1);
    for (size_t i = 0; i < rows; i++) {
        put(&draft, i, 0, lua_rawgeti(L, index, (lua_Integer)i + 1));
        lua_pop(L, 1);
    }
    return finish(&draft);
}

static int get_row(lua_State *L, int rows, size_t row) {
    if (lua_rawgeti(L, rows, (lua_Integer)row + 1) != LUA_TTABLE)
        raise_expected(L, -2, lua_pushfstring(L, "row %I", (lua_Integer)row + 1), "a table");
    return lua_gettop(L);
}

static void fill_from_arrays(struct draft *draft, int rows) {
    lua_State *L = draft->scope->L;
    luaL_checkstack(L, (int)draft->count + LUA_MINSTACK, NULL);
    for (size_t i = 0; i < draft->rows; i++) {
        int row = get_row(L, rows, i);
        if (lua_rawlen(L, row) != draft->count)
            raise_error(L, "row %I has %I values, expected %I", (lua_Integer)i + 1,
                        (lua_Integer)lua_rawlen(L, row), (lua_Integer)draft->count);
        for (size_t j = 0; j < draft->count; j++)
            put(draft, i, j, lua_rawgeti(L, row, (lua_Integer)j + 1));
        lua_settop(L, row - 1);
    }
}

static void fill_from_records(struct draft *draft, int rows, const char **names) {
    lua_State *L = draft->scope->L;
    push_texts(L, names, draft->count);
    int keys = lua_gettop(L);
    for (size_t i = 0; i < draft->rows; i++) {
        int row = get_row(L, rows, i);
        for (size_t j = 0; j < draft->count; j++) {
            lua_rawgeti(L, keys, (lua_Integer)j + 1);
            int type = lua_rawget(L, row);
            if (type == LUA_TNIL)
                put_number(draft, i, j, NAN);
            else
                put(draft, i, j, type);
            lua_pop(L, 1);
        }
        lua_pop(L, 1);
    }
}

/* The keys of all the rows, since a record leaves out the cells that are missing. */
static const char **read_record_names(struct scope *scope, int rows, size_t *count) {
    lua_State *L = scope->L;
    lua_newtable(L);
    int seen = lua_gettop(L);
    for (size_t i = 0; i < lua_rawlen(L, rows); i++) {
        int row = get_row(L, rows, i);
        for (lua_pushnil(L); lua_next(L, row);) {
            lua_pushvalue(L, -2);
            lua_insert(L, -2);
            lua_rawset(L, seen);
        }
        lua_pop(L, 1);
    }
    return read_keys(scope, seen, "every row, like the first,", count);
}

const radial_dataset *read_rows(struct scope *scope, int index, const char **names, size_t count) {
    lua_State *L = scope->L;
    size_t rows = read_length(L, index, "the rows");
    if (rows == 0)
        raise_error(L, "the array of rows is empty");
    bool nested = lua_rawgeti(L, index, 1) == LUA_TTABLE;
    size_t width = nested ? lua_rawlen(L, -1) : 1;
    if (names && width && count != width)
        raise_error(L, "option 'names' has %I names, but row 1 has %I values", (lua_Integer)count,
                    (lua_Integer)width);
    if (!nested)
        return read_column(scope, index, names ? names[0] : "x1", rows);
    if (!width && !names)
        names = read_record_names(scope, index, &count);
    if (!width && !count)
        raise_error(L, "the rows are empty");
    struct draft draft = new_draft(scope, names, rows, width ? width : count);
    if (width)
        fill_from_arrays(&draft, index);
    else
        fill_from_records(&draft, index, names);
    return finish(&draft);
}

/* Pushes the cell of a row that is a lone value, an array (position > 0) or keyed by name. */
static int get_model_cell(lua_State *L, int row, size_t position, const char *name, bool partial) {
    if (!lua_istable(L, row))
        lua_pushvalue(L, row);
    else if (position)
        lua_rawgeti(L, row, (lua_Integer)position);
    else if (get_field(L, row, name) == LUA_TNIL && !partial)
        raise_error(L, "the row has no '%s' (give 0/0 if it is missing)", name);
    if (partial && lua_isnil(L, -1)) {
        lua_pop(L, 1);
        lua_pushnumber(L, NAN);
    }
    return lua_type(L, -1);
}

const radial_dataset *read_model_row(struct scope *scope, int index, const radial_field *fields,
                                     size_t count, bool partial) {
    lua_State *L = scope->L;
    size_t length = lua_istable(L, index) ? lua_rawlen(L, index) : 1, used = 0;
    for (size_t j = 0; j < count; j++)
        used += !fields[j].ignored;
    if (length && length != used && length != count) {
        push_field_names(L, fields, count);
        raise_error(L, "the row has %I values, but the model takes %I (%s)", (lua_Integer)length,
                    (lua_Integer)used, abridge_names(L));
    }
    struct draft draft = new_draft(scope, NULL, 1, length ? length : used);
    luaL_checkstack(L, (int)draft.count + LUA_MINSTACK, NULL); /* where the texts stay alive */
    for (size_t j = 0, column = 0; j < count; j++) {
        if (fields[j].ignored && draft.count < count)
            continue;
        draft.columns[column].name = fields[j].name;
        if (fields[j].levels)
            draft.columns[column].type = RADIAL_TEXT;
        int type = get_model_cell(L, index, length ? column + 1 : 0, fields[j].name, partial);
        if (fields[j].levels && type == LUA_TNUMBER && !isnan(lua_tonumber(L, -1)))
            raise_at_cell(&draft, 0, column, "a string");
        put(&draft, 0, column++, type);
    }
    return finish(&draft);
}

static bool is_whole(radial_type type) {
    return type != RADIAL_FLOAT64 && type != RADIAL_FLOAT32;
}

/* `number` is the cell as a double. */
static inline void push_number(lua_State *L, const radial_dataset *data, size_t column, size_t row,
                               double number, bool whole) {
    int64_t exact;
    if (fabs(number) >= (double)exact_limit && radial_column_integer(data, column, row, &exact))
        lua_pushinteger(L, exact);
    else if (whole)
        push_whole(L, number);
    else
        lua_pushnumber(L, number);
}

void push_cell(lua_State *L, const radial_dataset *data, size_t column, size_t row) {
    radial_type type = radial_column_type(data, column);
    const char *text = type == RADIAL_TEXT ? radial_column_text(data, column, row) : NULL;
    double number = NAN;
    if (type != RADIAL_TEXT)
        radial_column_numbers(data, column, row, 1, &number);
    if (text)
        lua_pushstring(L, text);
    else
        push_number(L, data, column, row, number, is_whole(type));
}

void push_row(lua_State *L, const radial_dataset *data, size_t row) {
    size_t count = radial_column_count(data);
    push_array(L, count);
    for (size_t j = 0; j < count; j++) {
        push_cell(L, data, j, row);
        lua_rawseti(L, -2, (lua_Integer)j + 1);
    }
}

/* Lua's own constructor fills a table in one go, where C needs a call for each item. */
static void push_constructor(lua_State *L) {
    static const char source[] = "return {...}";
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, source) == LUA_TFUNCTION)
        return;
    lua_pop(L, 1);
    if (luaL_loadstring(L, source) != LUA_OK)
        lua_error(L);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, source);
}

void push_column(lua_State *L, const radial_dataset *data, size_t column) {
    size_t rows = radial_row_count(data);
    radial_type type = radial_column_type(data, column);
    double numbers[CELLS_AT_ONCE];
    if (rows <= CELLS_AT_ONCE && !is_whole(type) && lua_checkstack(L, (int)rows + 2)) {
        push_constructor(L);
        radial_column_numbers(data, column, 0, rows, numbers);
        for (size_t i = 0; i < rows; i++)
            push_number(L, data, column, i, numbers[i], false);
        lua_call(L, (int)rows, 1);
        return;
    }
    push_array(L, rows);
    for (size_t i = 0; i < rows; i++) {
        size_t place = i % CELLS_AT_ONCE;
        if (place == 0 && type != RADIAL_TEXT)
            radial_column_numbers(data, column, i,
                                  rows - i < CELLS_AT_ONCE ? rows - i : CELLS_AT_ONCE, numbers);
        if (type == RADIAL_TEXT)
            push_cell(L, data, column, i);
        else
            push_number(L, data, column, i, numbers[place], is_whole(type));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

void push_column_names(lua_State *L, const radial_dataset *data) {
    size_t count = radial_column_count(data);
    push_array(L, count);
    for (size_t j = 0; j < count; j++) {
        lua_pushstring(L, radial_column_name(data, j));
        lua_rawseti(L, -2, (lua_Integer)j + 1);
    }
}

void push_record(lua_State *L, const radial_dataset *data, size_t row, int names, bool positions) {
    int count = (int)radial_column_count(data);
    lua_createtable(L, positions ? count : 0, count);
    for (int j = 1; j <= count; j++) {
        lua_rawgeti(L, names, j);
        push_cell(L, data, (size_t)j - 1, row);
        if (positions) {
            lua_pushvalue(L, -1);
            lua_rawseti(L, -4, j);
        }
        lua_rawset(L, -3);
    }
}

void call_with_row(struct scope *scope, int function, const radial_dataset *data, size_t row,
                   int names) {
    lua_pushvalue(scope->L, function);
    push_record(scope->L, data, row, names, true);
    lua_pushinteger(scope->L, (lua_Integer)row + 1);
    lua_call(scope->L, 2, 1);
    scope_check(scope, radial_dataset_check(scope->ctx, data));
}
