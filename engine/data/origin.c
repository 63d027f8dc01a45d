#include "data/origin.h"

#include "data/dataset.h"

#include <inttypes.h>
#include <stdio.h>

radial_status line_index_add(radial_context *ctx, struct line_index *index, size_t row,
                             size_t line) {
    const struct line_run *last = index->count ? &index->runs[index->count - 1] : NULL;
    if (last && line - last->line == row - last->row)
        return RADIAL_OK;
    if (index->count == index->capacity) {
        size_t capacity = 2 * index->capacity + 4;
        struct line_run *runs = pool_raw(ctx, &index->object.pool, capacity, sizeof *runs);
        TRY(ctx->status);
        if (index->count > 0)
            memcpy(runs, index->runs, index->count * sizeof *runs);
        index->runs = runs;
        index->capacity = capacity;
    }
    index->runs[index->count++] = (struct line_run){row, line};
    return RADIAL_OK;
}

static struct pool *storage_pool(const struct column *column) {
    return &((struct object *)column->storage)->pool;
}

struct origin *origin_new(radial_context *ctx, struct column *column, struct origin like) {
    struct origin *origin = ctx->status == RADIAL_OK
                                ? pool_copy(ctx, storage_pool(column), &like, 1, sizeof like)
                                : NULL;
    if (!origin)
        return NULL;
    column->origin = origin;
    origin->cells = column->cells;
    pool_hold(ctx, storage_pool(column), origin->lines);
    pool_hold(ctx, storage_pool(column), origin->texts);
    return ctx->status == RADIAL_OK ? origin : NULL;
}

radial_status origin_itemise(radial_context *ctx, const struct column *column, size_t rows) {
    struct origin *origin = (struct origin *)column->origin;
    if (origin->spellings)
        return ctx->status;
    origin->spellings =
        pool_raw(ctx, storage_pool(column), origin->capacity, sizeof *origin->spellings);
    if (origin->spellings)
        memset(origin->spellings, 0, rows * sizeof *origin->spellings);
    return ctx->status;
}

struct dictionary *origin_texts(radial_context *ctx, const struct column *column) {
    struct origin *origin = (struct origin *)column->origin;
    if (!origin->texts) {
        struct pool mark = ctx->scratch;
        origin->texts = dictionary_new(ctx);
        pool_hold(ctx, storage_pool(column), origin->texts);
        pool_rewind(&ctx->scratch, mark);
    }
    return ctx->status == RADIAL_OK ? origin->texts : NULL;
}

static union spelling keep_text(radial_context *ctx, const struct column *column, const char *text,
                                const char *end) {
    struct dictionary *texts = origin_texts(ctx, column);
    return verbatim_spelling(texts ? dictionary_add(ctx, texts, text, (size_t)(end - text)) : 0);
}

/* The spelling in `joined` of a cell of `part`. */
static union spelling carry_over(radial_context *ctx, const struct column *joined,
                                 const struct column *part, size_t row) {
    double value = column_number(part, row);
    uint64_t magnitude = 0;
    if (is_wide_integer(part->type) && column_magnitude(part, row, &magnitude)) {
        union spelling spelling = spelling_of_integer(magnitude);
        char digits[SPELLING_BYTES];
        if (spelling.place <= MOST_DIGITS)
            return spelling;
        return keep_text(ctx, joined, digits, digits + sprintf(digits, "%" PRIu64, magnitude));
    }
    if (part->type == RADIAL_TEXT && !isnan(value))
        return (union spelling){0};
    union spelling spelling = origin_spelling(part, row, value);
    if (!spelling.verbatim)
        return spelling;
    const char *text = part->origin->texts->texts[spelling.code];
    if (!has_decimal_comma(part, text, value))
        return keep_text(ctx, joined, text, text + strlen(text));
    char *copy = pool_raw(ctx, &ctx->scratch, strlen(text), 1);
    return copy ? keep_text(ctx, joined, copy, use_decimal_point(copy, text)) : spelling;
}

/* Whether any cell would be written otherwise from its double alone. */
static bool needs_spellings(const struct column *column, size_t rows) {
    for (size_t t = 0; is_wide_integer(column->type) && t < rows; t++)
        if (fabs(column_number(column, t)) >= 1e15)
            return true;
    return column->origin;
}

radial_status origin_join(radial_context *ctx, struct column *joined, const struct column parts[2],
                          const size_t rows[2]) {
    if (!needs_spellings(&parts[0], rows[0]) && !needs_spellings(&parts[1], rows[1]))
        return ctx->status;
    struct origin *origin =
        origin_new(ctx, joined, (struct origin){.capacity = rows[0] + rows[1], .point = '.'});
    TRY(ctx->status);
    TRY(origin_itemise(ctx, joined, 0));
    for (size_t i = 0; i < 2; i++)
        for (size_t t = 0; t < rows[i]; t++)
            origin->spellings[i * rows[0] + t] = carry_over(ctx, joined, &parts[i], t);
    return ctx->status;
}

const char *column_spelling(const struct column *column, size_t row, char buffer[SPELLING_BYTES]) {
    double value = column_number(column, row);
    if (column->type == RADIAL_TEXT && !isnan(value))
        return column_text(column, row);
    union spelling spelling = origin_spelling(column, row, value);
    if (spelling.verbatim)
        return column->origin->texts->texts[spelling.code];
    if (spelling.notation == MARKER)
        return spelling.place == NO_MARKER ? NULL : missing_markers[spelling.place];
    *spelling_print(buffer, spelling, value, column->origin->point) = '\0';
    return buffer;
}

bool column_magnitude(const struct column *column, size_t row, uint64_t *magnitude) {
    double value = column_number(column, row);
    if (column->type == RADIAL_TEXT || isnan(value))
        return false;
    if (is_wide_integer(column->type)) {
        memcpy(magnitude, column_cell(column, row), sizeof *magnitude);
        *magnitude = value < 0 ? -*magnitude : *magnitude;
        return true;
    }
    if (column->type != RADIAL_FLOAT64 && column->type != RADIAL_FLOAT32) {
        *magnitude = (uint64_t)fabs(value);
        return true;
    }
    union spelling spelling = origin_spelling(column, row, value);
    if (spelling.verbatim || spelling.notation != FIXED || spelling.decimals > 0)
        return false;
    *magnitude = spelling_mantissa(spelling, value);
    return true;
}

bool radial_column_integer(const radial_dataset *data, size_t column, size_t row, int64_t *out) {
    uint64_t magnitude = 0;
    bool negative = column_number(&data->columns[column], row) < 0;
    if (!column_magnitude(&data->columns[column], row, &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *out = (int64_t)(negative ? -magnitude : magnitude);
    return true;
}

size_t column_line(const struct column *column, size_t row) {
    if (!column->origin || !column->origin->lines)
        return 0;
    size_t place = origin_place(column, row);
    const struct line_run *run = column->origin->lines->runs;
    for (size_t count = column->origin->lines->count; count > 1; count -= count / 2)
        run += run[count / 2].row <= place ? count / 2 : 0;
    return run->line + place - run->row;
}

size_t radial_row_line(const radial_dataset *data, size_t row) {
    size_t line = 0;
    for (size_t i = 0; i < data->count && line == 0; i++)
        line = column_line(&data->columns[i], row);
    return line;
}
