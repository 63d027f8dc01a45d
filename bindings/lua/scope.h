/*
 * One call from Lua. Its scope is a to-be-closed value on the stack, which owns the call's scratch
 * memory and pins the objects in use: an error leaks nothing, and a callback or finalizer that
 * closes an argument does no harm.
 */
#ifndef BINDINGS_SCOPE_H
#define BINDINGS_SCOPE_H

#include "state.h"

struct scope {
    lua_State *L;
    radial_context *ctx;
    struct state *state;
    struct block *blocks;
    int index;            /* of the scope on the stack */
    bool callback_failed; /* its error is then on top of the stack */
};

/* Leaves exactly `arguments` values on the stack, and the scope above them. */
struct scope *scope_open(lua_State *L, int arguments);
/* The same, for a call that reads or writes files. */
struct scope *scope_open_for_files(lua_State *L, int arguments);

/* Room for rows x columns items, not cleared. */
void *scope_alloc(struct scope *scope, size_t rows, size_t columns, size_t size);
#define SCOPE_NEW(scope, type, rows, columns)                                                      \
    ((type *)scope_alloc(scope, rows, columns, sizeof(type)))
/* A slot, at first NULL, whose object is released with the scope. */
void *scope_slot(struct scope *scope, void (*release)(void *object));

/* Marks a slot that holds a dataset, which may lie in a file that the script can rewrite. */
void scope_watch(void *slot);
/* After the script has run: raises an error if it has rewritten such a file. */
void scope_check_watched(struct scope *scope);

/* Raises the engine's error, if any, or the one that stopped on_step. */
void scope_check(struct scope *scope, radial_status status);

#endif
