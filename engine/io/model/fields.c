#include "io/model/fields.h"

#include "core/options.h"

#include <float.h>
#include <string.h>

static const struct {
    const char *name;
} date_orders[] = {[RADIAL_ANY_ORDER] = {"any"},
                   [RADIAL_DAY_FIRST] = {"day-first"},
                   [RADIAL_MONTH_FIRST] = {"month-first"},
                   [RADIAL_YEAR_FIRST] = {"year-first"}};

static void write_encoding(struct writer *w, const radial_field *field) {
    const struct radial_encoding *encoding = field->encoding;
    write_begin(w, "terms", "[");
    for (size_t i = 0; i < encoding->count; i++)
        write_text(w, NULL, term_rows[encoding->kinds[i]].name);
    write_end(w, "]");
    write_matrix(w, "parameters", encoding->parameters, 1, encoding->count);
    if (encoding->low > -DBL_MAX || encoding->high < DBL_MAX)
        write_matrix(w, "bounds", (const double[]){encoding->low, encoding->high}, 1, 2);
    write_array(w, "codes", encoding->codes.values, encoding->codes.count, 8, 8);
    write_array(w, "effects", encoding->effects,
                field_effect_count(field) * field_effect_length(field), 4, 4);
}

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
        if (field->is_date) {
            write_text(w, "dates", date_orders[field->date_order].name);
            write_whole(w, "zone", (long long)field->zone);
        }
        if (field_has_far(field))
            write_matrix(w, "far", (const double[]){field->far_below, field->far_above}, 1, 2);
        if (field->encoding)
            write_encoding(w, field);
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
    if (field->level_count < 1 || field->level_count > MAX_FIELD_LEVELS)
        return fail(ctx, RADIAL_INVALID, "'levels' must be an array of 1 to %d items",
                    MAX_FIELD_LEVELS);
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

static radial_status read_encoding(radial_context *ctx, const radial_value *node,
                                   radial_field *field) {
    const radial_value *terms = member_list(ctx, node, "terms", 1, MAX_FIELD_TERMS);
    struct radial_encoding *encoding = encoding_open(ctx, field);
    TRY(ctx->status);
    const double *parameters = member_numbers(ctx, node, "parameters", terms->count);
    const double *bounds = member_numbers_if_any(ctx, node, "bounds", 2);
    TRY(ctx->status);
    *encoding =
        (struct radial_encoding){bounds ? bounds[0] : -DBL_MAX, bounds ? bounds[1] : DBL_MAX};
    for (const radial_value *term = terms->first; term; term = term->next) {
        size_t kind = 0;
        TRY(CHOOSE(ctx, "term", term->text ? term->text : "", term_rows, &kind));
        encoding_add(encoding, (enum term_kind)kind, *parameters++);
    }
    if (member(node, "codes")) {
        encoding->codes.count = member(node, "codes")->count;
        encoding->codes.values =
            (double *)member_numbers(ctx, node, "codes", encoding->codes.count);
    }
    size_t effects = field_effect_count(field) * field_effect_length(field);
    if (effects > 0)
        encoding->effects = (double *)member_numbers(ctx, node, "effects", effects);
    TRY(ctx->status);
    return encoding_check(ctx, field);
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
    if (member(node, "levels"))
        TRY(read_levels(ctx, member(node, "levels"), field));
    const double *far = member_numbers_if_any(ctx, node, "far", 2);
    if (far && !(far[0] < far[1]))
        return fail(ctx, RADIAL_INVALID, "'far' must ascend");
    field->far_below = far ? far[0] : 0;
    field->far_above = far ? far[1] : 0;
    if (member(node, "dates")) {
        size_t order = 0;
        const char *name = member_text(ctx, node, "dates");
        TRY(ctx->status);
        TRY(CHOOSE(ctx, "order of dates", name, date_orders, &order));
        field->is_date = true;
        field->date_order = (radial_date_order)order;
        field->zone = (double)member_whole(ctx, node, "zone", -86400, 86400);
    }
    if ((field->is_date && (field->level_count || field->series)) ||
        (member(node, "terms") && (field->ignored || field->series)))
        return fail(ctx, RADIAL_INVALID, "its members do not go together");
    return member(node, "terms") ? read_encoding(ctx, node, field) : ctx->status;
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
    bool is_target = strcmp(name, "targets") == 0;
    bool may_have_terms = !is_target && strcmp(member(root, "kind")->text, "rbf") == 0;
    for (i = 0; i < schema.count; i++)
        if ((schema.fields[i].encoding && !may_have_terms) ||
            (schema.fields[i].is_date && is_target))
            return fail(ctx, RADIAL_INVALID, "item %zu of '%s' cannot be encoded so", i + 1, name);
    return schema_copy(ctx, pool, schema, out);
}
