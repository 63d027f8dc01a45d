#include "scope.h"

#include <unistd.h>

/* More than any call leaves on the stack, so that helpers need not check. */
enum { STACK_ROOM = 40 };

struct block {
    struct block *next;
    size_t size;
    void (*release)(void *object);
    bool watched;
    void *items[];
};

/* The registry keeps the metatable, and the last scope closed so that most calls allocate none. */
static const char metatable_key, spare_key;

static int free_blocks(lua_State *L) {
    struct scope *scope = lua_touserdata(L, 1);
    void *user;
    lua_Alloc allocate = lua_getallocf(L, &user);
    while (scope->blocks) {
        struct block *block = scope->blocks;
        scope->blocks = block->next;
        if (block->release)
            block->release(block->items[0]);
        allocate(user, block, block->size, 0);
    }
    return 0;
}

static int close_scope(lua_State *L) {
    free_blocks(L);
    lua_pushnil(L);
    lua_setiuservalue(L, 1, 1);
    lua_pushvalue(L, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &spare_key);
    return 0;
}

/* A coroutine that dies closes nothing, hence the finalizer. */
static void push_new_scope(lua_State *L) {
    static const luaL_Reg metamethods[] = {{"__close", close_scope}, {"__gc", free_blocks}, {0}};
    *(struct scope *)lua_newuserdatauv(L, sizeof(struct scope), 1) = (struct scope){0};
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_key) == LUA_TNIL) {
        lua_pop(L, 1);
        luaL_newlib(L, metamethods);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &metatable_key);
    }
    lua_setmetatable(L, -2);
}

struct scope *scope_open(lua_State *L, int arguments) {
    lua_settop(L, arguments);
    luaL_checkstack(L, STACK_ROOM, NULL);
    struct state *state = get_state(L);
    collect_if_due(L, state);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &spare_key) != LUA_TUSERDATA) {
        lua_pop(L, 1);
        push_new_scope(L);
    }
    lua_pushboolean(L, false);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &spare_key);
    struct scope *scope = lua_touserdata(L, -1);
    *scope = (struct scope){.L = L, .ctx = state->ctx, .state = state, .index = arguments + 1};
    lua_toclose(L, -1);
    return scope;
}

struct scope *scope_open_for_files(lua_State *L, int arguments) {
    if (get_state(L)->confined)
        raise_error(L, "this program does not allow access to files");
    return scope_open(L, arguments);
}

static struct block *new_block(struct scope *scope, size_t size) {
    void *user;
    lua_Alloc allocate = lua_getallocf(scope->L, &user);
    size += sizeof(struct block);
    struct block *block = allocate(user, NULL, 0, size);
    if (!block)
        raise_error(scope->L, "not enough memory");
    *block = (struct block){.next = scope->blocks, .size = size};
    return scope->blocks = block;
}

/* A table with holes can claim any length. */
static bool exceeds_machine(double bytes) {
    return bytes > 1e8 && bytes > (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

void *scope_alloc(struct scope *scope, size_t rows, size_t columns, size_t size) {
    double bytes = (double)rows * (double)columns * (double)size;
    if (bytes > (double)radial_memory_limit(scope->ctx) || exceeds_machine(bytes))
        raise_error(scope->L, "not enough memory for %I by %I values", (lua_Integer)rows,
                    (lua_Integer)columns);
    return new_block(scope, rows * columns * size)->items;
}

void *scope_slot(struct scope *scope, void (*release)(void *object)) {
    struct block *block = new_block(scope, sizeof(void *));
    block->release = release;
    block->items[0] = NULL;
    return block->items;
}

void scope_watch(void *slot) {
    ((struct block *)((char *)slot - offsetof(struct block, items)))->watched = true;
}

void scope_check_watched(struct scope *scope) {
    for (const struct block *block = scope->blocks; block; block = block->next)
        if (block->watched)
            scope_check(scope, radial_dataset_check(scope->ctx, block->items[0]));
}

void scope_check(struct scope *scope, radial_status status) {
    if (scope->callback_failed)
        lua_error(scope->L);
    if (status == RADIAL_OK)
        return;
    /* Copied first, as a finalizer may call the engine while Lua builds the message. */
    lua_pushstring(scope->L, radial_message(scope->ctx));
    if (status == RADIAL_NO_MEMORY)
        scope->state->live_bytes = 0;
    raise_error(scope->L, "%s", lua_tostring(scope->L, -1));
}
