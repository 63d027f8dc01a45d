/* A script's on_step, as the engine calls it. */
#ifndef BINDINGS_CALLBACK_H
#define BINDINGS_CALLBACK_H

#include "scope.h"

/* Pops a Lua function, which the scope keeps. */
radial_callback read_callback(struct scope *scope);

#endif
