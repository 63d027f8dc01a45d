/* The userdata that stands for an engine object in Lua. */
#ifndef BINDINGS_HANDLE_H
#define BINDINGS_HANDLE_H

#include "scope.h"

struct field {
    const char *name;
    void (*push)(struct scope *scope, const void *object);
};

struct type {
    const char *name;
    void *(*retain)(const void *object);
    void (*release)(void *object);
    const luaL_Reg *methods;
    /* The rest may be NULL. */
    const struct field *fields;                                /* a NULL name ends them */
    void (*describe)(struct scope *scope, const void *object); /* pushes one line for tostring */
    lua_CFunction length;
};

struct handle {
    void *object; /* NULL once closed */
    /* A network from numbers to numbers remembers its shape; both are 0 until that is known. */
    int plain_inputs, plain_outputs;
};

extern const struct type dataset_type, mixture_type, rbf_type;
/* Those three, then NULL. */
extern const struct type *const public_types[];

/* Pushes an empty handle, and returns the place for the engine to put the object. */
void *push_handle(lua_State *L, const struct type *type);
void push_object(lua_State *L, const struct type *type, const void *object);
void push_methods(lua_State *L, const struct type *type);

/* NULL if the value is not of that type. */
struct handle *test_handle(lua_State *L, int index, const struct type *type);
/* Raises an error unless the value is of that type and open. */
struct handle *check_handle(lua_State *L, int index, const struct type *type);
/* The same, but gives the object, which lasts as long as the scope. */
const void *pin_object(struct scope *scope, int index, const struct type *type);
/* A place for an object that lasts as long as the scope. */
void *temporary(struct scope *scope, const struct type *type);

#endif
