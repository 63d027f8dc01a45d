/* Building the trees of which reports are made. */
#ifndef CORE_VALUE_H
#define CORE_VALUE_H

#include "core/context.h"

/* A list or record under construction. After a failure, adding to it does nothing. */
struct branch {
    radial_context *ctx;
    struct pool *pool;
    radial_value *value;
};

struct branch branch_root(radial_context *ctx, struct pool *pool);

/* Each copies its name, which is NULL in a list, and its value. */
struct branch add_list(struct branch parent, const char *name);
struct branch add_record(struct branch parent, const char *name);
void add_number(struct branch parent, const char *name, double number);
void add_count(struct branch parent, const char *name, size_t count);
void add_flag(struct branch parent, const char *name, bool flag);
void add_text(struct branch parent, const char *name, const char *text);
void add_numbers(struct branch parent, const char *name, const double *numbers, size_t count);
void add_matrix(struct branch parent, const char *name, radial_matrix matrix);

#endif
