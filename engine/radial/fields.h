/* What a model remembers of its columns. */
#ifndef RADIAL_FIELDS_H
#define RADIAL_FIELDS_H

#include "context.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* An input or target of a model. */
typedef struct radial_field {
    const char *name;
    bool ignored;              /* left out of the fit: new data need not have it */
    size_t level_count;        /* 0 for a quantity */
    const char *const *levels; /* the texts, or NULL where the levels are numbers */
    const double *level_values;
    const char *series; /* for a lagged column: its source, and its offset from time t */
    ptrdiff_t offset;
} radial_field;

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
