#include "features/schema.h"

#include <stdlib.h>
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
    }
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

size_t schema_width(struct schema schema) {
    size_t width = 0;
    for (size_t i = 0; i < schema.count; i++)
        width += field_width(&schema.fields[i]);
    return width;
}

const char **schema_feature_names(radial_context *ctx, struct pool *pool, struct schema schema) {
    const char **names = NEW(ctx, pool, const char *, schema_width(schema) + 1);
    const char **next = names;
    for (const radial_field *field = schema.fields; names && field < schema.fields + schema.count;
         field++)
        for (size_t i = 0; i < field_width(field); i++)
            *next++ = field->level_count == 0 ? field->name
                      : field->levels
                          ? pool_format(ctx, pool, "%s=%s", field->name, field->levels[i])
                          : pool_format(ctx, pool, "%s=%.17g", field->name, field->level_values[i]);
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
        else if (dataset_find(ctx, data, field->name, &place) != RADIAL_OK)
            return fail_within(ctx, "the data lacks the model's %s '%.100s'", what, field->name);
        columns[i] = &data->columns[place];
    }
    return ctx->status;
}

/* How the column spells a level: a code or a number, or NaN if it cannot hold it. */
static double level_in(const radial_field *field, size_t level, const struct column *column) {
    if (!field->levels)
        return column->type == RADIAL_TEXT ? NAN : field->level_values[level];
    const char *text = field->levels[level];
    if (column->type == RADIAL_TEXT)
        return dictionary_find(column->levels, text);
    char *end = NULL; /* a file that happens to hold only the levels "1" and "2" reads as numbers */
    long long number = strtoll(text, &end, 10);
    return *text && !*end ? (double)number : NAN;
}

static radial_status check_cells(radial_context *ctx, const radial_field *field, size_t rows,
                                 const struct feature *features) {
    const struct column *column = features->column;
    if (field->level_count == 0 && column->type != RADIAL_TEXT)
        return RADIAL_OK;
    for (size_t t = 0; t < rows; t++) {
        double cell = column_number(column, t);
        bool known = isnan(cell);
        for (size_t i = 0; i < field->level_count && !known; i++)
            known = cell == features[i].level;
        if (known)
            continue;
        const char *text = column->type == RADIAL_TEXT
                               ? column_text(column, t)
                               : pool_format(ctx, &ctx->scratch, "%g", cell);
        TRY(ctx->status);
        return fail(ctx, RADIAL_INVALID,
                    field->level_count
                        ? "row %zu, column '%.100s': the level '%.100s' was not seen in training"
                        : "row %zu, column '%.100s': expected a number, not the text '%.100s'",
                    t + 1, column->name, text);
    }
    return RADIAL_OK;
}

radial_status schema_features(radial_context *ctx, struct schema schema, const radial_dataset *data,
                              radial_role role, struct feature *features) {
    const struct column **columns = SCRATCH(ctx, const struct column *, schema.count);
    TRY(ctx->status);
    TRY(schema_match(ctx, schema, data, role, columns));
    for (size_t i = 0; i < schema.count; i++) {
        const radial_field *field = &schema.fields[i];
        if (field->ignored)
            continue;
        for (size_t level = 0; level < field_width(field); level++) {
            features[level] = plain_feature(columns[i]);
            features[level].indicator = field->level_count > 0;
            features[level].level = field->level_count > 0 ? level_in(field, level, columns[i]) : 0;
        }
        TRY(check_cells(ctx, field, data->rows, features));
        features += field_width(field);
    }
    return RADIAL_OK;
}
