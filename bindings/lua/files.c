/* Everything that touches a file. */
#include "functions.h"
#include "handle.h"
#include "roles.h"
#include "values.h"

#include <string.h>

const struct options file_options = {radial_read_option_table, {ROLE_OPTIONS, "model"}};

static const char *read_path(struct scope *scope, int index) {
    return read_text(scope, index, "the path");
}

/* A list, which may be NULL, followed by the names and positions that a role option holds. */
static const char **append_columns(struct scope *scope, const char *option, const char **list) {
    lua_State *L = scope->L;
    int type = get_field(L, 2, option);
    bool is_array_of_weights = strcmp(option, "weights") == 0 && type == LUA_TTABLE &&
                               lua_rawgeti(L, -1, 1) == LUA_TNUMBER;
    if (is_array_of_weights || (type != LUA_TTABLE && type != LUA_TSTRING && type != LUA_TNUMBER))
        return list;
    get_field(L, 2, option);
    size_t count = 0, added;
    int value = lua_gettop(L);
    const char **more = read_texts(scope, value, lua_pushfstring(L, "option '%s'", option), &added);
    while (list && list[count])
        count++;
    const char **joined = SCOPE_NEW(scope, const char *, count + added + 1, 1);
    for (size_t i = 0; i <= count + added; i++)
        joined[i] = i < count ? list[i] : more[i - count];
    return joined;
}

static const radial_field *read_model_inputs(struct scope *scope, size_t *count) {
    lua_State *L = scope->L;
    if (get_field(L, 2, "model") == LUA_TNIL)
        return NULL;
    if (test_handle(L, -1, &mixture_type))
        return radial_mixture_inputs(pin_object(scope, lua_gettop(L), &mixture_type), count);
    if (!test_handle(L, -1, &rbf_type))
        raise_expected(L, -1, "option 'model'", "a mixture or an rbf");
    return radial_rbf_inputs(pin_object(scope, lua_gettop(L), &rbf_type), count);
}

/* From the second argument. The roles tell which columns are used, unless an option does. */
static radial_read_options read_file_options(struct scope *scope) {
    radial_read_options options = radial_read_defaults();
    read_options(scope, 2, &file_options, &options);
    int top = lua_gettop(scope->L);
    options.inputs = read_model_inputs(scope, &options.input_count);
    const char **inputs = options.used ? NULL : append_columns(scope, "inputs", NULL);
    if (inputs || (options.inputs && !options.used))
        options.used = append_columns(scope, "weights", append_columns(scope, "target", inputs));
    options.unused = append_columns(scope, "ignore", (const char **)options.unused);
    lua_settop(scope->L, top);
    return options;
}

int file_read(lua_State *L) {
    struct scope *scope = scope_open_for_files(L, 2);
    const char *path = read_path(scope, 1);
    radial_read_options options = read_file_options(scope);
    radial_dataset **data = temporary(scope, &dataset_type);
    scope_check(scope, radial_read(scope->ctx, path, &options, data));
    push_with_roles(scope, *data, 2);
    return 1;
}

int dataset_write(lua_State *L) {
    struct scope *scope = scope_open_for_files(L, 2);
    const radial_dataset *data = pin_object(scope, 1, &dataset_type);
    scope_check(scope, radial_write(scope->ctx, data, read_path(scope, 2)));
    return 0;
}

int file_write_bytes(lua_State *L) {
    struct scope *scope = scope_open_for_files(L, 2);
    const char *path = read_path(scope, 1);
    size_t size;
    const char *bytes = luaL_checklstring(L, 2, &size);
    scope_check(scope, radial_write_bytes(scope->ctx, path, bytes, size));
    return 0;
}

int file_load(lua_State *L) {
    struct scope *scope = scope_open_for_files(L, 1);
    const char *path = read_path(scope, 1);
    radial_rbf **net = push_handle(L, &rbf_type);
    radial_mixture **mix = push_handle(L, &mixture_type);
    scope_check(scope, radial_load(scope->ctx, path, mix, net));
    if (!*mix)
        lua_pop(L, 1);
    return 1;
}

typedef radial_status mixture_writer(radial_context *, const radial_mixture *, const char *);
typedef radial_status rbf_writer(radial_context *, const radial_rbf *, const char *);

static int write_model(lua_State *L, mixture_writer *write_mixture, rbf_writer *write_rbf) {
    struct scope *scope = scope_open_for_files(L, 2);
    bool is_mixture = test_handle(L, 1, &mixture_type);
    luaL_argexpected(L, is_mixture || test_handle(L, 1, &rbf_type), 1, "mixture or rbf");
    const void *model = pin_object(scope, 1, is_mixture ? &mixture_type : &rbf_type);
    const char *path = read_path(scope, 2);
    scope_check(scope, is_mixture ? write_mixture(scope->ctx, model, path)
                                  : write_rbf(scope->ctx, model, path));
    return 0;
}

int model_save(lua_State *L) {
    return write_model(L, radial_mixture_save, radial_rbf_save);
}

int model_export(lua_State *L) {
    return write_model(L, radial_mixture_export, radial_rbf_export);
}

/* Readers and writers have one owner, so each is looked up just before the engine uses it. */

static void release_reader(void *reader) {
    radial_reader_release(reader);
}

static const luaL_Reg no_methods[] = {{0}};
static const struct type reader_type = {"reader", NULL, release_reader, no_methods};

/* Its upvalues are the reader and the options. */
static int next_chunk(lua_State *L) {
    struct scope *scope = scope_open_for_files(L, 0);
    radial_dataset **chunk = temporary(scope, &dataset_type);
    radial_reader *reader = check_handle(L, lua_upvalueindex(1), &reader_type)->object;
    scope_check(scope, radial_reader_next(scope->ctx, reader, chunk));
    if (!*chunk)
        return 0;
    push_with_roles(scope, *chunk, lua_upvalueindex(2));
    return 1;
}

int file_chunks(lua_State *L) {
    struct scope *scope = scope_open_for_files(L, 2);
    const char *path = read_path(scope, 1);
    radial_read_options options = read_file_options(scope);
    scope_check(scope,
                radial_reader_open(scope->ctx, path, &options, push_handle(L, &reader_type)));
    int reader = lua_gettop(L);
    lua_pushvalue(L, reader);
    lua_pushvalue(L, 2);
    lua_pushcclosure(L, next_chunk, 2);
    lua_pushnil(L);
    lua_pushnil(L);
    lua_pushvalue(L, reader); /* for the loop to close */
    return 4;
}

static const struct type writer_type;

static int writer_add(lua_State *L) {
    struct scope *scope = scope_open_for_files(L, 2);
    const radial_dataset *data = pin_object(scope, 2, &dataset_type);
    radial_writer *writer = check_handle(L, 1, &writer_type)->object;
    scope_check(scope, radial_writer_add(scope->ctx, writer, data));
    return 0;
}

static int writer_finish(lua_State *L) {
    struct scope *scope = scope_open_for_files(L, 1);
    radial_writer **writer = temporary(scope, &writer_type);
    struct handle *handle = check_handle(L, 1, &writer_type);
    *writer = handle->object;
    handle->object = NULL;
    scope_check(scope, radial_writer_finish(scope->ctx, *writer));
    return 0;
}

static void release_writer(void *writer) {
    radial_writer_release(writer);
}

static const luaL_Reg writer_methods[] = {{"add", writer_add}, {"finish", writer_finish}, {0}};
static const struct type writer_type = {"writer", NULL, release_writer, writer_methods};

int file_writer(lua_State *L) {
    struct scope *scope = scope_open_for_files(L, 1);
    const char *path = read_path(scope, 1);
    scope_check(scope, radial_writer_open(scope->ctx, path, push_handle(L, &writer_type)));
    return 1;
}
