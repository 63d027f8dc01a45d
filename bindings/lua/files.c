/* Everything that touches a file. */
#include "functions.h"
#include "handle.h"
#include "roles.h"
#include "values.h"

const struct options file_options = {radial_read_option_table, {ROLE_OPTIONS}};

static const char *read_path(struct scope *scope, int index) {
    return read_text(scope, index, "the path");
}

int file_read(lua_State *L) {
    struct scope *scope = scope_open_for_files(L, 2);
    const char *path = read_path(scope, 1);
    radial_read_options options = radial_read_defaults();
    read_options(scope, 2, &file_options, &options);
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
    radial_read_options options = radial_read_defaults();
    read_options(scope, 2, &file_options, &options);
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
