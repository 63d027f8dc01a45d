/* The one reader of tables of options. */
#ifndef BINDINGS_OPTIONS_H
#define BINDINGS_OPTIONS_H

#include "scope.h"

/* The most rows or steps that can be asked for. */
#define MAX_ROWS 1e12

struct options {
    const radial_option *table; /* fields of a struct; may be NULL */
    const char *others[10];     /* further names, which the caller reads for itself */
};

/* Fills the struct `into` from the table at `index`, which may also be nil. */
void read_options(struct scope *scope, int index, const struct options *options, void *into);
void push_option_names(lua_State *L, const struct options *options);

#endif
