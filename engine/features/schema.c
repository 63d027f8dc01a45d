#include "features/schema.h"

#include "data/names.h"
#include "features/levels.h"

#include <string.h>

static radial_field copy_field(radial_context *ctx, struct pool *pool, radial_field field) {
    field.name = pool_text(ctx, pool, field.name);
    field.series = pool_text(ctx, pool, field.series);
    if (field.level_values)
        field.level_values =
            pool_copy(ctx, pool, field.level_values, field.level_count, sizeof(double));
    if (field.levels) {
        const char **levels = NEW(ctx, pool, const char *, field.level_count + 1);
        for (size_t i = 0; levels && i < field.level_count; i++)
            levels[i] = pool_text(ctx, pool, field.levels[i]);
        field.levels = levels;
        field.level_order = ctx->status == RADIAL_OK ? level_order_new(ctx, pool, &field) : NULL;
    }
    if (field.encoding)
        field.encoding = encoding_copy(ctx, pool, &field);
    return field;
}

static radial_status schema_new(radial_context *ctx, struct pool *pool, size_t count,
                                struct schema *out) {
    *out = (struct schema){NEW(ctx, pool, radial_field, count), count};
    return ctx->status;
}

radial_status schema_copy(radial_context *ctx, struct pool *pool, struct schema from,
                          struct schema *out) {
    TRY(schema_new(ctx, pool, from.count, out));
    for (size_t i = 0; i < from.count; i++)
        out->fields[i] = copy_field(ctx, pool, from.fields[i]);
    return ctx->status;
}

radial_status schema_of_role(radial_context *ctx, struct pool *pool, const radial_dataset *data,
                             radial_role role, struct schema *out) {
    TRY(schema_new(ctx, pool, data->roles[role].count, out));
    for (size_t i = 0; i < out->count; i++) {
        const struct column *column = role_column(data, role, i);
        radial_field field = {column->name, .series = column->series, .offset = column->offset};
        out->fields[i] = copy_field(ctx, pool, field);
    }
    return ctx->status;
}

static const char *default_name(radial_context *ctx, struct pool *pool, const char *stem, size_t i,
                                size_t count) {
    if (count == 1 && strcmp(stem, "x") != 0)
        return pool_text(ctx, pool, stem);
    return pool_format(ctx, pool, "%s%zu", stem, i + 1);
}

radial_status schema_of_names(radial_context *ctx, struct pool *pool, const char *const *names,
                              size_t count, const char *stem, struct schema *out) {
    size_t given = 0;
    while (names && names[given])
        given++;
    if (names && given != count)
        return fail(ctx, RADIAL_INVALID, "%zu names for %zu columns", given, count);
    struct dictionary *seen = dictionary_new(ctx);
    TRY(schema_new(ctx, pool, count, out));
    for (size_t i = 0; i < count; i++) {
        const char *name = out->fields[i].name =
            names ? pool_text(ctx, pool, names[i]) : default_name(ctx, pool, stem, i, count);
        TRY(ctx->status);
        if (dictionary_add(ctx, seen, name, strlen(name)) != (int32_t)i)
            return fail(ctx, RADIAL_INVALID, "the name '%.100s' is given twice", name);
    }
    return RADIAL_OK;
}

size_t radial_field_width(const radial_field *field) {
    return field_width(field);
}

size_t schema_row_width(struct schema schema) {
    size_t width = 0;
    for (size_t i = 0; i < schema.count; i++)
        width += field_width(&schema.fields[i]);
    return width;
}

size_t schema_width(struct schema schema) {
    size_t width = 0;
    for (size_t i = 0; i < schema.count; i++)
        width += field_term_count(&schema.fields[i]);
    return width;
}

const char **schema_feature_names(radial_context *ctx, struct pool *pool, struct schema schema) {
    const char **names = NEW(ctx, pool, const char *, schema_width(schema) + 1);
    for (struct walk w = walk_first(schema); names && walk_goes_on(w); walk_next(&w))
        for (size_t i = 0; i < field_term_count(w.field); i++)
            names[walk_place(w, i)] = term_name(ctx, pool, w.field, i);
    return ctx->status == RADIAL_OK ? names : NULL;
}

/* Position decides if a name is lacking, unless the two sides evidently share their names. */
static bool goes_by_position(struct schema schema, const radial_dataset *data, radial_role role) {
    size_t lacking = 0;
    size_t found = 0;
    bool model_named = false;
    bool data_named = false;
    for (const radial_field *field = schema.fields; field < schema.fields + schema.count; field++) {
        bool present = dictionary_find(data->names, field->name) >= 0;
        found += present;
        lacking += !present && !field->ignored;
        model_named |= !is_default_name(field->name) && role == RADIAL_INPUT;
    }
    for (size_t i = 0; i < data->roles[role].count; i++)
        data_named |= !is_default_name(role_column(data, role, i)->name);
    if (lacking == 0 || (model_named && data_named))
        return false;
    return found == 0 || (!model_named && !data_named);
}

/* Another spelling will do, unless two of the fields could have it. */
static radial_status find_by_name(radial_context *ctx, struct schema schema,
                                  const radial_field *field, const radial_dataset *data,
                                  size_t *place) {
    int32_t code = name_find(data->names, field->name);
    bool is_respelt = code >= 0 && strcmp(data->names->texts[code], field->name) != 0;
    for (size_t i = 0; is_respelt && i < schema.count; i++)
        is_respelt = &schema.fields[i] == field || !names_agree(schema.fields[i].name, field->name);
    return dataset_find(ctx, data, is_respelt ? data->names->texts[code] : field->name, place);
}

radial_status schema_match(radial_context *ctx, struct schema schema, const radial_dataset *data,
                           radial_role role, const struct column **columns) {
    const char *what = role == RADIAL_INPUT ? "input" : "target";
    size_t given = data->roles[role].count;
    size_t used = 0;
    for (size_t i = 0; i < schema.count; i++)
        used += !schema.fields[i].ignored;
    bool by_position = given > 0 && goes_by_position(schema, data, role);
    if (by_position && given != used && given != schema.count)
        return fail(ctx, RADIAL_INVALID, "the model has %zu %s%s, but the data has %zu", used, what,
                    used == 1 ? "" : "s", given);
    for (size_t i = 0, next = 0; i < schema.count; i++) {
        const radial_field *field = &schema.fields[i];
        size_t place = 0;
        columns[i] = NULL;
        if (field->ignored)
            continue;
        if (by_position)
            place = data->roles[role].columns[given == used ? next++ : i];
        else if (find_by_name(ctx, schema, field, data, &place) != RADIAL_OK)
            return fail_within(ctx, "the data lacks the model's %s '%.100s'", what, field->name);
        columns[i] = &data->columns[place];
    }
    return ctx->status;
}
