#include "io/model/fields.h"

#include "core/options.h"

#include <string.h>

void write_schema(struct writer *w, const char *name, struct schema schema) {
    write_begin(w, name, "[");
    for (const radial_field *field = schema.fields; field < schema.fields + schema.count; field++) {
        write_begin(w, NULL, "{");
        write_text(w, "name", field->name);
        if (field->ignored)
            write_flag(w, "ignored", true);
        if (field->levels) {
            write_begin(w, "levels", "[");
            for (size_t i = 0; i < field->level_count; i++)
                write_text(w, NULL, field->levels[i]);
            write_end(w, "]");
        }
        write_matrix(w, "levels", field->level_values, 1, field->level_count);
        if (field->series) {
            write_text(w, "series", field->series);
            write_whole(w, "offset", field->offset);
        }
        write_end(w, "}");
    }
    write_end(w, "]");
}

static radial_status check_new(radial_context *ctx, struct dictionary *seen, const char *text) {
    TRY(ctx->status);
    if (!text)
        return fail(ctx, RADIAL_INVALID, "'levels' must be all texts or all numbers");
    if (dictionary_find(seen, text) >= 0)
        return fail(ctx, RADIAL_INVALID, "'%.100s' is named twice", text);
    dictionary_add(ctx, seen, text, strlen(text));
    return ctx->status;
}

static radial_status read_levels(radial_context *ctx, const radial_value *node,
                                 radial_field *field) {
    field->level_values = node->numbers;
    field->level_count = node->kind == RADIAL_VALUE_RECORD ? 0 : node->count;
    if (field->level_count < 1 || field->level_count > RADIAL_MAX_INPUTS)
        return fail(ctx, RADIAL_INVALID, "'levels' must be an array of 1 to %d items",
                    RADIAL_MAX_INPUTS);
    if (field->level_values) {
        for (size_t i = 1; i < field->level_count; i++)
            if (field->level_values[i] <= field->level_values[i - 1])
                return fail(ctx, RADIAL_INVALID, "numbers in 'levels' must ascend");
        return RADIAL_OK;
    }
    const char **levels = SCRATCH(ctx, const char *, field->level_count);
    struct dictionary *seen = dictionary_new(ctx);
    field->levels = levels;
    for (const radial_value *item = node->first; levels && item; item = item->next)
        TRY(check_new(ctx, seen, *levels++ = item->text));
    return ctx->status;
}

static radial_status read_field(radial_context *ctx, const radial_value *node,
                                radial_field *field) {
    field->name = member_text(ctx, node, "name");
    field->ignored = member(node, "ignored") && member_flag(ctx, node, "ignored");
    if (member(node, "series")) {
        field->series = member_text(ctx, node, "series");
        field->offset =
            member_whole(ctx, node, "offset", -(long long)MAX_COUNT, (long long)MAX_COUNT);
    }
    return member(node, "levels") ? read_levels(ctx, member(node, "levels"), field) : ctx->status;
}

radial_status read_schema(radial_context *ctx, const radial_value *root, const char *name,
                          struct pool *pool, struct schema *out) {
    const radial_value *list = member_list(ctx, root, name, 1, RADIAL_MAX_COLUMNS);
    TRY(ctx->status);
    struct schema schema = {.fields = SCRATCH(ctx, radial_field, list->count),
                            .count = list->count};
    struct dictionary *seen = dictionary_new(ctx);
    TRY(ctx->status);
    size_t i = 0;
    for (const radial_value *item = list->first; item; item = item->next, i++)
        if (read_field(ctx, item, &schema.fields[i]) != RADIAL_OK ||
            check_new(ctx, seen, schema.fields[i].name) != RADIAL_OK)
            return fail_within(ctx, "item %zu of '%s'", i + 1, name);
    if ((schema_width(schema) < 1 && !member(root, "categories")) ||
        schema_width(schema) > RADIAL_MAX_INPUTS)
        return fail(ctx, RADIAL_INVALID, "'%s' must make from 1 to %d numbers", name,
                    RADIAL_MAX_INPUTS);
    return schema_copy(ctx, pool, schema, out);
}
