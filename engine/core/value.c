#include "core/value.h"

#include <string.h>

const radial_value *radial_value_get(const radial_value *record, const char *name) {
    for (const radial_value *item = record->first; item; item = item->next)
        if (item->name && strcmp(item->name, name) == 0)
            return item;
    return NULL;
}

struct branch branch_root(radial_context *ctx, struct pool *pool) {
    radial_value root = {.kind = RADIAL_VALUE_RECORD};
    return (struct branch){ctx, pool, pool_copy(ctx, pool, &root, 1, sizeof root)};
}

static struct branch add(struct branch parent, const char *name, radial_value value) {
    value.name = pool_text(parent.ctx, parent.pool, name);
    radial_value *item = pool_copy(parent.ctx, parent.pool, &value, 1, sizeof value);
    if (item) {
        *(parent.value->last ? &parent.value->last->next : &parent.value->first) = item;
        parent.value->last = item;
        parent.value->count++;
    }
    return (struct branch){parent.ctx, parent.pool, item};
}

struct branch add_list(struct branch parent, const char *name) {
    return add(parent, name, (radial_value){.kind = RADIAL_VALUE_LIST});
}

struct branch add_record(struct branch parent, const char *name) {
    return add(parent, name, (radial_value){.kind = RADIAL_VALUE_RECORD});
}

void add_number(struct branch parent, const char *name, double number) {
    add(parent, name, (radial_value){.kind = RADIAL_VALUE_NUMBER, .number = number});
}

void add_count(struct branch parent, const char *name, size_t count) {
    add(parent, name, (radial_value){.kind = RADIAL_VALUE_COUNT, .number = (double)count});
}

void add_flag(struct branch parent, const char *name, bool flag) {
    add(parent, name, (radial_value){.kind = RADIAL_VALUE_FLAG, .number = flag});
}

void add_text(struct branch parent, const char *name, const char *text) {
    const char *copy = pool_text(parent.ctx, parent.pool, text);
    add(parent, name, (radial_value){.kind = RADIAL_VALUE_TEXT, .text = copy});
}

void add_numbers(struct branch parent, const char *name, const double *numbers, size_t count) {
    const double *copy = pool_copy(parent.ctx, parent.pool, numbers, count, sizeof *numbers);
    add(parent, name,
        (radial_value){.kind = RADIAL_VALUE_NUMBERS, .numbers = copy, .count = count});
}

void add_matrix(struct branch parent, const char *name, radial_matrix matrix) {
    struct branch rows = add_list(parent, name);
    for (size_t i = 0; i < matrix.rows; i++)
        add_numbers(rows, NULL, matrix.values + i * matrix.columns, matrix.columns);
}
