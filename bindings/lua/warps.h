/* The field `warps` of a network. */
#ifndef BINDINGS_WARPS_H
#define BINDINGS_WARPS_H

#include "scope.h"

void push_warps(struct scope *scope, const void *net);

#endif
