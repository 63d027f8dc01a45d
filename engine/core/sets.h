/* Disjoint sets, as a forest in which a root is its own parent. */
#ifndef CORE_SETS_H
#define CORE_SETS_H

#include "core/context.h"

/* Each member alone, in scratch memory. */
static inline size_t *sets_new(radial_context *ctx, size_t count) {
    size_t *parents = SCRATCH(ctx, size_t, count);
    for (size_t i = 0; parents && i < count; i++)
        parents[i] = i;
    return parents;
}

static inline size_t sets_root(size_t *parents, size_t member) {
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

#endif
