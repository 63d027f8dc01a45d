/* Sorting numbers that each carry a weight or an index. */
#ifndef CORE_SORT_H
#define CORE_SORT_H

#include "core/context.h"

struct keyed {
    double key; /* not NaN */
    union {
        double weight;
        size_t index;
    };
};

/* Ascending and stable, in linear time. */
radial_status sort_keyed(radial_context *ctx, struct keyed *items, size_t count);

#endif
