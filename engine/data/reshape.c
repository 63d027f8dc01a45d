/* Datasets with other roles, other columns, or further rows. */
#include "data/dataset.h"
#include "data/origin.h"

#include <string.h>

static const char *const role_names[] = {"an input", "a target", "the weights"};

static radial_status assign_role(radial_context *ctx, radial_dataset *data, radial_role role,
                                 const char *const *names, radial_role *given) {
    data->roles[role].count = 0;
    for (const char *const *name = names; *name; name++) {
        size_t column = 0;
        TRY(dataset_find(ctx, data, *name, &column));
        if (given[column] == role)
            return fail(ctx, RADIAL_INVALID, "column '%.100s' is named twice as %s", *name,
                        role_names[role]);
        if (given[column] != RADIAL_UNUSED)
            return fail(ctx, RADIAL_INVALID, "column '%.100s' cannot be both %s and %s", *name,
                        role_names[given[column]], role_names[role]);
        given[column] = role;
        data->roles[role].columns[data->roles[role].count++] = column;
    }
    return RADIAL_OK;
}

static radial_status mark_ignored(radial_context *ctx, const radial_dataset *data,
                                  const char *const *names, const radial_role *given,
                                  bool *ignored) {
    for (const char *const *name = names; name && *name; name++) {
        size_t column = 0;
        TRY(dataset_find(ctx, data, *name, &column));
        if (given[column] == RADIAL_TARGET || given[column] == RADIAL_WEIGHTS)
            return fail(ctx, RADIAL_INVALID, "column '%.100s' cannot be both %s and ignored", *name,
                        role_names[given[column]]);
        ignored[column] = true;
    }
    return RADIAL_OK;
}

static radial_status with(radial_context *ctx, const radial_dataset *data, radial_roles roles,
                          radial_dataset **out) {
    const char *const *names[] = {roles.inputs, roles.target, roles.weights};
    radial_dataset *recast = *out = dataset_like(ctx, data, data->rows, data->columns, data->count);
    radial_role *given = SCRATCH(ctx, radial_role, data->count);
    bool *ignored = SCRATCH(ctx, bool, data->count);
    TRY(ctx->status);
    for (size_t i = 0; i < data->count; i++)
        given[i] = RADIAL_UNUSED;
    for (radial_role role = RADIAL_INPUT; role < RADIAL_UNUSED; role++)
        if (names[role])
            TRY(assign_role(ctx, recast, role, names[role], given));
    TRY(mark_ignored(ctx, data, roles.ignore, given, ignored));
    for (radial_role role = RADIAL_INPUT; role < RADIAL_UNUSED; role++) {
        struct role *list = &recast->roles[role];
        size_t kept = 0;
        for (size_t i = 0; i < list->count; i++)
            if (!ignored[list->columns[i]] &&
                (names[role] || given[list->columns[i]] == RADIAL_UNUSED))
                list->columns[kept++] = list->columns[i];
        list->count = kept;
    }
    for (size_t i = 0; roles.inputs && i < data->count; i++)
        recast->columns[i].named = given[i] == RADIAL_INPUT;
    size_t weights = recast->roles[RADIAL_WEIGHTS].count;
    if (weights > 1 ||
        (weights == 1 && role_column(recast, RADIAL_WEIGHTS, 0)->type == RADIAL_TEXT))
        return fail(ctx, RADIAL_INVALID, "the weights must be one column of numbers");
    return RADIAL_OK;
}

static radial_status with_dates(radial_context *ctx, const radial_dataset *data,
                                radial_date_order order, radial_dataset **out) {
    if ((unsigned)order > RADIAL_YEAR_FIRST)
        return fail(ctx, RADIAL_INVALID, "unknown order of dates");
    *out = dataset_like(ctx, data, data->rows, data->columns, data->count);
    for (size_t i = 0; *out && i < data->count; i++)
        (*out)->columns[i].date_order = order;
    return ctx->status;
}

/* The `added` columns, whose names differ, go last or in place of their namesakes. */
static radial_status join(radial_context *ctx, const radial_dataset *data,
                          const struct column *added, size_t count, size_t rows,
                          radial_dataset **out) {
    if (rows != data->rows)
        return fail(ctx, RADIAL_INVALID,
                    "column '%.100s' has %zu values, but the dataset has %zu rows", added->name,
                    rows, data->rows);
    size_t width = data->count;
    struct column *columns = SCRATCH(ctx, struct column, width + count);
    TRY(ctx->status);
    memcpy(columns, data->columns, width * sizeof *columns);
    for (size_t i = 0; i < count; i++) {
        int32_t replaced = dictionary_find(data->names, added[i].name);
        columns[replaced < 0 ? width++ : (size_t)replaced] = added[i];
    }
    *out = dataset_like(ctx, data, rows, columns, width);
    return ctx->status;
}

static radial_status add(radial_context *ctx, const radial_dataset *data, const char *name,
                         const radial_dataset *other, size_t column, radial_dataset **out) {
    if (column >= other->count)
        return fail(ctx, RADIAL_INVALID, "there is no column %zu to add", column + 1);
    struct column joined = other->columns[column];
    joined.name = name ? name : joined.name;
    return join(ctx, data, &joined, 1, other->rows, out);
}

static radial_status pick(radial_context *ctx, const radial_dataset *data, const size_t *picked,
                          size_t count, radial_dataset **out) {
    struct column *columns = SCRATCH(ctx, struct column, count);
    size_t *places = SCRATCH(ctx, size_t, data->count); /* among the picked, from 1 */
    TRY(ctx->status);
    for (size_t i = 0; i < count; i++) {
        if (picked[i] >= data->count)
            return fail(ctx, RADIAL_INVALID, "there is no column %zu", picked[i] + 1);
        columns[i] = data->columns[picked[i]];
        places[picked[i]] = i + 1;
    }
    *out = dataset_new(ctx, data->rows, columns, count);
    for (size_t role = 0; *out && role < RADIAL_UNUSED; role++) {
        const struct role *from = &data->roles[role];
        struct role *to = &(*out)->roles[role];
        to->count = 0;
        for (size_t i = 0; i < from->count; i++)
            if (places[from->columns[i]])
                to->columns[to->count++] = places[from->columns[i]] - 1;
    }
    return ctx->status;
}

static radial_status join_cells(radial_context *ctx, const struct column parts[2],
                                const size_t rows[2], struct column *joined) {
    const char *name = parts[0].name;
    bool text[2]; /* a column with nothing in it has no type of its own */
    for (size_t i = 0; i < 2; i++)
        text[i] =
            (column_is_empty(&parts[i], rows[i]) ? parts[1 - i] : parts[i]).type == RADIAL_TEXT;
    if (text[0] != text[1] && !column_is_empty(&parts[0], rows[0]))
        return fail(ctx, RADIAL_INVALID,
                    "column '%.100s' holds text in one dataset and numbers in the other", name);
    radial_type type = text[0] ? RADIAL_TEXT : RADIAL_FLOAT64;
    void *cells = column_new(ctx, name, type, rows[0] + rows[1], joined);
    struct dictionary *levels = text[0] ? dictionary_new(ctx) : NULL;
    joined->levels = levels;
    joined->series = parts[0].series;
    joined->offset = parts[0].offset;
    joined->named = parts[0].named;
    joined->date_order = parts[0].date_order ? parts[0].date_order : parts[1].date_order;
    for (size_t i = 0; i < 2 && ctx->status == RADIAL_OK; i++) {
        if (!levels)
            column_read(&parts[i], 0, rows[i], (double *)cells + i * rows[0]);
        for (size_t t = 0; levels && t < rows[i]; t++) {
            const char *cell = column_text(&parts[i], t);
            ((int32_t *)cells)[i * rows[0] + t] =
                cell ? dictionary_add(ctx, levels, cell, strlen(cell)) : -1;
        }
    }
    return origin_join(ctx, joined, parts, rows);
}

static radial_status fail_widths(radial_context *ctx, const radial_dataset *data,
                                 const radial_dataset *more) {
    const radial_dataset *wider = more->count > data->count ? more : data;
    const radial_dataset *narrower = wider == more ? data : more;
    const struct column *extra = wider->columns;
    while (dictionary_find(narrower->names, extra->name) >= 0)
        extra++;
    return fail(ctx, RADIAL_INVALID, "only %s the column '%.100s' (%zu columns against %zu)",
                wider == more ? "the rows to append have" : "the dataset appended to has",
                extra->name, wider->count, narrower->count);
}

static radial_status append(radial_context *ctx, const radial_dataset *data,
                            const radial_dataset *more, radial_dataset **out) {
    if (more->count != data->count)
        return fail_widths(ctx, data, more);
    bool by_position = true;
    for (size_t i = 0; i < more->count; i++)
        by_position &= is_default_name(more->columns[i].name) &&
                       (dictionary_find(data->names, more->columns[i].name) < 0 ||
                        strcmp(data->columns[i].name, more->columns[i].name) == 0);
    struct column *columns = SCRATCH(ctx, struct column, data->count);
    TRY(ctx->status);
    for (size_t i = 0; i < data->count; i++) {
        size_t match = i;
        if (!by_position && dataset_find(ctx, more, data->columns[i].name, &match) != RADIAL_OK)
            return fail_within(ctx, "the rows to append");
        TRY(join_cells(ctx, (struct column[]){data->columns[i], more->columns[match]},
                       (size_t[]){data->rows, more->rows}, &columns[i]));
    }
    *out = dataset_like(ctx, data, data->rows + more->rows, columns, data->count);
    return ctx->status;
}

radial_status radial_dataset_with(radial_context *ctx, const radial_dataset *data,
                                  radial_roles roles, radial_dataset **out) {
    return CALL_MAKING(ctx, out, with(ctx, data, roles, out));
}

radial_status radial_dataset_with_dates(radial_context *ctx, const radial_dataset *data,
                                        radial_date_order order, radial_dataset **out) {
    return CALL_MAKING(ctx, out, with_dates(ctx, data, order, out));
}

radial_status radial_dataset_add(radial_context *ctx, const radial_dataset *data, const char *name,
                                 const radial_dataset *other, size_t column, radial_dataset **out) {
    return CALL_MAKING(ctx, out, add(ctx, data, name, other, column, out));
}

radial_status radial_dataset_join(radial_context *ctx, const radial_dataset *data,
                                  const radial_dataset *other, radial_dataset **out) {
    return CALL_MAKING(ctx, out, join(ctx, data, other->columns, other->count, other->rows, out));
}

radial_status radial_dataset_columns(radial_context *ctx, const radial_dataset *data,
                                     const size_t *columns, size_t count, radial_dataset **out) {
    return CALL_MAKING(ctx, out, pick(ctx, data, columns, count, out));
}

radial_status radial_dataset_append(radial_context *ctx, const radial_dataset *data,
                                    const radial_dataset *more, radial_dataset **out) {
    return CALL_MAKING(ctx, out, append(ctx, data, more, out));
}
