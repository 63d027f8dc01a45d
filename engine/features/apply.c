/* From the cells of new data to a model's features. */
#include "features/dates.h"
#include "features/levels.h"
#include "features/schema.h"

#include <string.h>

double radial_field_value(const radial_field *field, const char *text) {
    if (text && field->is_date)
        return date_text_days(text, (enum date_order)field->date_order, field->zone);
    return text ? level_find(field, text) : NAN;
}

static radial_status fail_at_cell(radial_context *ctx, const struct column *column, size_t row,
                                  const char *before, const char *after) {
    const char *text = column->type == RADIAL_TEXT
                           ? column_text(column, row)
                           : pool_format(ctx, &ctx->scratch, "%.15g", column_number(column, row));
    TRY(ctx->status);
    return fail(ctx, RADIAL_INVALID, "row %zu, column '%.100s': %s '%.100s'%s", row + 1,
                column->name, before, text, after);
}

/* The field's number for each code of a text column; NULL on failure. */
static double *values_of_codes(radial_context *ctx, const radial_field *field,
                               const struct column *column) {
    const struct dictionary *texts = column->levels;
    double *values = SCRATCH(ctx, double, texts->count);
    struct dates dates = {0};
    if (field->is_date)
        dates_read_like(ctx, column, 0, (enum date_order)field->date_order, field->zone, &dates);
    if (ctx->status != RADIAL_OK)
        return NULL;
    for (size_t code = 0; code < texts->count; code++)
        values[code] = field->is_date ? dates.seconds[code] / DAY_SECONDS : UNSEEN;
    /* Hashing a level is several times as fast as searching for a text. */
    for (size_t i = 0;
         field->levels && field->level_count <= 4 * texts->count && i < field->level_count; i++) {
        int32_t code = dictionary_find(texts, field->levels[i]);
        if (code >= 0)
            values[code] = (double)i;
    }
    for (size_t code = 0; !field->is_date && code < texts->count; code++)
        values[code] =
            values[code] == UNSEEN ? level_find(field, texts->texts[code]) : values[code];
    return values;
}

static radial_status days_of_numbers(radial_context *ctx, const struct column *column, size_t rows,
                                     double *cells) {
    size_t unread = SIZE_MAX;
    bool any_read = false;
    for (size_t t = 0; t < rows; t++) {
        bool is_present = !isnan(cells[t]);
        cells[t] = date_number_days(cells[t]);
        any_read |= !isnan(cells[t]);
        unread = is_present && isnan(cells[t]) ? min_size(unread, t) : unread;
    }
    if (!any_read && unread < rows)
        return fail_at_cell(ctx, column, unread, "expected a date, not the number", "");
    return check_cancelled(ctx);
}

radial_status field_cells(radial_context *ctx, const radial_field *field,
                          const struct column *column, size_t rows, struct column *out) {
    bool is_text = column->type == RADIAL_TEXT;
    if (!field->is_date && field->level_count == 0) {
        for (size_t t = 0; is_text && t < rows; t++)
            if (column_text(column, t))
                return fail_at_cell(ctx, column, t, "expected a number, not the text", "");
        *out = *column;
        return ctx->status;
    }
    double *cells = pool_raw(ctx, &ctx->scratch, rows, sizeof *cells);
    const double *values = is_text && (field->is_date || column->levels->count <= rows)
                               ? values_of_codes(ctx, field, column)
                               : NULL;
    TRY(ctx->status);
    column_read(column, 0, rows, cells);
    for (size_t t = 0; is_text && t < rows; t++)
        if (!isnan(cells[t]))
            cells[t] =
                values ? values[(size_t)cells[t]] : level_find(field, column_text(column, t));
    if (!is_text)
        TRY(field->is_date ? days_of_numbers(ctx, column, rows, cells)
                           : levels_of_numbers(ctx, field, rows, cells));
    *out = (struct column){column->name, .cells = (const char *)cells, .stride = sizeof *cells};
    return RADIAL_OK;
}

/* A feature that gives the field's numbers. A text is looked up by its code, unless the rows are
 * few beside its dictionary. */
static radial_status read_field(radial_context *ctx, const radial_field *field,
                                const struct column *column, size_t rows, struct feature *out) {
    bool is_text = column->type == RADIAL_TEXT;
    bool wants_text = field->is_date || field->level_count > 0;
    *out = plain_feature(column);
    if (!is_text && !wants_text)
        return RADIAL_OK;
    if (is_text && wants_text && column->levels->count <= rows) {
        out->lookup = values_of_codes(ctx, field, column);
        return ctx->status;
    }
    struct column *numbers = SCRATCH(ctx, struct column, 1);
    TRY(ctx->status);
    out->column = numbers;
    return field_cells(ctx, field, column, rows, numbers);
}

static bool is_unseen(const radial_field *field, const struct column *column,
                      const struct feature *numbers, size_t row) {
    double value = feature_value(numbers, row);
    if (field_term(field, 0).kind == TERM_CODE)
        return !isnan(value) && isnan(code_place(field->encoding->codes, value));
    return field->is_date ? isnan(value) && !isnan(column_number(column, row)) : value == UNSEEN;
}

/* Also gives each field's column. */
static radial_status read_fields(radial_context *ctx, struct schema schema,
                                 const radial_dataset *data, radial_role role,
                                 const struct column ***columns, struct feature **numbers) {
    *columns = SCRATCH(ctx, const struct column *, schema.count);
    *numbers = SCRATCH(ctx, struct feature, schema.count);
    TRY(ctx->status);
    TRY(schema_match(ctx, schema, data, role, *columns));
    for (size_t i = 0; i < schema.count; i++)
        if ((*columns)[i])
            TRY(read_field(ctx, &schema.fields[i], (*columns)[i], data->rows, *numbers + i));
    return RADIAL_OK;
}

radial_status schema_numbers(radial_context *ctx, struct schema schema, const radial_dataset *data,
                             radial_role role, struct feature **numbers) {
    const struct column **columns = NULL;
    TRY(read_fields(ctx, schema, data, role, &columns, numbers));
    for (size_t i = 0; role == RADIAL_TARGET && i < schema.count; i++)
        for (size_t t = 0; schema.fields[i].level_count > 0 && t < data->rows; t++)
            if (is_unseen(&schema.fields[i], columns[i], *numbers + i, t))
                return fail_at_cell(ctx, columns[i], t, "the level", " was not seen in training");
    return RADIAL_OK;
}

radial_status schema_expand(radial_context *ctx, struct schema schema,
                            const struct feature *numbers, struct feature *features) {
    for (struct walk w = walk_first(schema); walk_goes_on(w); walk_next(&w), numbers++) {
        if (w.field->ignored)
            continue;
        features[w.first] = *numbers;
        if (!w.field->encoding && w.field->level_count == 0)
            continue;
        struct term *terms = SCRATCH(ctx, struct term, field_term_count(w.field));
        TRY(ctx->status);
        for (size_t i = 0; i < field_term_count(w.field); i++) {
            struct feature *feature = &features[walk_place(w, i)];
            terms[i] = field_term(w.field, i);
            *feature = *numbers;
            feature->term = &terms[i];
            feature->transform = term_rows[terms[i].kind].apply;
            feature->indicator = term_rows[terms[i].kind].is_flag;
        }
    }
    return RADIAL_OK;
}

radial_status schema_features(radial_context *ctx, struct schema schema, const radial_dataset *data,
                              radial_role role, struct feature *features) {
    struct feature *numbers = NULL;
    TRY(schema_numbers(ctx, schema, data, role, &numbers));
    return schema_expand(ctx, schema, numbers, features);
}

static radial_status count_cells(radial_context *ctx, struct schema schema,
                                 const radial_dataset *data, bool outlying, size_t *counts) {
    const struct column **columns = NULL;
    struct feature *numbers = NULL;
    TRY(read_fields(ctx, schema, data, RADIAL_INPUT, &columns, &numbers));
    for (size_t i = 0; i < schema.count; i++) {
        const radial_field *field = &schema.fields[i];
        bool may_have_any = outlying ? field_has_far(field)
                                     : field->is_date || field_term(field, 0).kind != TERM_NUMBER;
        counts[i] = 0;
        for (size_t t = 0; columns[i] && may_have_any && t < data->rows; t++)
            counts[i] += outlying ? field_is_far(field, feature_value(&numbers[i], t))
                                  : is_unseen(field, columns[i], &numbers[i], t);
    }
    return check_cancelled(ctx);
}

radial_status radial_fields_unseen(radial_context *ctx, const radial_field *fields, size_t count,
                                   const radial_dataset *data, size_t *unseen) {
    struct schema schema = {(radial_field *)fields, count};
    return CALL(ctx, count_cells(ctx, schema, data, false, unseen));
}

radial_status radial_fields_outlying(radial_context *ctx, const radial_field *fields, size_t count,
                                     const radial_dataset *data, size_t *outlying) {
    struct schema schema = {(radial_field *)fields, count};
    return CALL(ctx, count_cells(ctx, schema, data, true, outlying));
}

bool schema_encodes(struct schema schema) {
    for (size_t i = 0; i < schema.count; i++)
        if (!schema.fields[i].ignored && (schema.fields[i].encoding || schema.fields[i].is_date))
            return true;
    return false;
}

void schema_encode_row(struct schema schema, const double *row, double *features) {
    for (struct walk w = walk_first(schema); walk_goes_on(w); walk_next(&w)) {
        if (w.field->ignored)
            continue;
        double value = row[w.first];
        if (w.field->is_date && value > 1e7) /* no count of days, but perhaps 20200331 */
            value = date_number_days(value);
        for (size_t i = 0; i < field_term_count(w.field); i++) {
            struct term term = field_term(w.field, i);
            if (term.kind == TERM_LEVEL && i < field_width(w.field))
                features[w.first + i] = row[w.first + i];
            else
                term_rows[term.kind].apply(&term, 1, &value, &features[walk_place(w, i)]);
        }
    }
}
