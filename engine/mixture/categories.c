#include "mixture/categories.h"

#include "features/levels.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static radial_status add_new(radial_context *ctx, struct dictionary *seen, const char *text) {
    TRY(ctx->status);
    if (!text || dictionary_find(seen, text) >= 0)
        return fail(ctx, RADIAL_INVALID, "'%.100s' is named twice, or has no name",
                    text ? text : "");
    dictionary_add(ctx, seen, text, strlen(text));
    return ctx->status;
}

static radial_status normalise_shares(radial_context *ctx, size_t count, double *shares) {
    double sum = 0;
    for (size_t l = 0; l < count; l++)
        sum += shares[l] >= 0 ? shares[l] : NAN;
    if (!(sum > 0 && sum < INFINITY))
        return fail(ctx, RADIAL_INVALID, "the shares must be at least 0, with a positive sum");
    /* Shares that sum to 1 but for rounding keep their bits, as a reloaded model must. */
    for (size_t l = 0; l < count && fabs(sum - 1) > 1e-11; l++)
        shares[l] /= sum;
    return RADIAL_OK;
}

static radial_status copy_column(radial_context *ctx, struct pool *pool, size_t k,
                                 radial_category from, size_t c, struct categories *out) {
    size_t count = from.level_count;
    if (count < 1 || count > RADIAL_MAX_INPUTS || !from.levels || !from.shares)
        return fail(ctx, RADIAL_INVALID, "it needs from 1 to %d levels, and their shares",
                    RADIAL_MAX_INPUTS);
    if (!(from.other >= 0 && from.other < 1))
        return fail(ctx, RADIAL_INVALID, "'other' must be at least 0 and below 1");
    struct dictionary *levels = dictionary_new(ctx);
    double *shares = pool_copy(ctx, pool, from.shares, k * count, sizeof *shares);
    TRY(pool_hold(ctx, pool, levels));
    for (size_t l = 0; l < count; l++)
        TRY(add_new(ctx, levels, from.levels[l]));
    for (size_t j = 0; j < k; j++)
        TRY(normalise_shares(ctx, count, shares + j * count));
    out->levels[c] = levels;
    out->columns[c] = (radial_category){pool_text(ctx, pool, from.name), count, levels->texts,
                                        shares, from.other};
    out->fields[c] = (radial_field){out->columns[c].name, .level_count = count, levels->texts};
    out->fields[c].level_order = level_order_new(ctx, pool, &out->fields[c]);
    out->first_slots[c + 1] = out->first_slots[c] + count + 1;
    out->free_shares += count - 1;
    return ctx->status;
}

/* A share of 0 counts as the least positive number, so that no row is impossible everywhere. */
static void tabulate_deviances(size_t k, struct categories *categories) {
    for (size_t c = 0; c < categories->count; c++) {
        const radial_category *column = &categories->columns[c];
        double *table = categories->deviances + categories->first_slots[c] * slot_width(k);
        for (size_t l = 0; l <= column->level_count; l++)
            for (size_t j = 0; j < k; j++) {
                double p = l < column->level_count
                               ? (1 - column->other) * column->shares[j * column->level_count + l]
                               : column->other;
                table[l * slot_width(k) + j] = -2 * log(fmax(p, DBL_MIN));
            }
    }
}

radial_status categories_prepare(radial_context *ctx, struct pool *pool,
                                 const radial_mixture_parameters *parameters,
                                 const char *const *inputs, struct categories *out) {
    size_t count = parameters->category_count;
    *out = (struct categories){count};
    if (count == 0)
        return ctx->status;
    if (count > RADIAL_MAX_INPUTS || !parameters->categories)
        return fail(ctx, RADIAL_INVALID, "a mixture may have up to %d text columns",
                    RADIAL_MAX_INPUTS);
    out->columns = NEW(ctx, pool, radial_category, count);
    out->fields = NEW(ctx, pool, radial_field, count);
    out->levels = NEW(ctx, pool, const struct dictionary *, count);
    out->first_slots = NEW(ctx, pool, size_t, count + 1);
    struct dictionary *names = dictionary_new(ctx);
    TRY(ctx->status);
    for (; *inputs; inputs++)
        TRY(add_new(ctx, names, *inputs));
    out->first_slots[0] = MISSING_SLOT + 1;
    for (size_t c = 0; c < count; c++) {
        radial_category column = parameters->categories[c];
        TRY(add_new(ctx, names, column.name));
        if (copy_column(ctx, pool, parameters->k, column, c, out) != RADIAL_OK)
            return fail_within(ctx, "text column '%.100s'", column.name);
    }
    out->deviances = NEW(ctx, pool, double, out->first_slots[count] * slot_width(parameters->k));
    TRY(ctx->status);
    tabulate_deviances(parameters->k, out);
    return RADIAL_OK;
}

uint32_t category_slot(const struct categories *categories, size_t column, const char *text) {
    if (!text)
        return MISSING_SLOT;
    double level = level_find(&categories->fields[column], text);
    return (uint32_t)(level < 0 ? categories->first_slots[column + 1] - 1
                                : categories->first_slots[column] + (size_t)level);
}

const char *cell_as_level(const struct column *column, size_t row, char buffer[SPELLING_BYTES]) {
    if (column->type == RADIAL_TEXT)
        return column_text(column, row);
    double number = column_number(column, row);
    const char *spelling = isnan(number) ? NULL : column_spelling(column, row, buffer);
    if (spelling || isnan(number))
        return spelling;
    snprintf(buffer, SPELLING_BYTES, "%.15g", number);
    return buffer;
}

/* A file may have spelt as missing what is a level to the model, such as the country NA. */
static uint32_t slot_of_missing(const struct categories *categories, size_t c,
                                const struct column *column, size_t row) {
    char buffer[SPELLING_BYTES];
    const char *spelling = column_spelling(column, row, buffer);
    int32_t level = spelling ? dictionary_find(categories->levels[c], spelling) : -1;
    return level < 0 ? MISSING_SLOT : (uint32_t)(categories->first_slots[c] + (size_t)level);
}

/* Each code's slot, after that of a missing cell; NULL where looking up each row is less work. */
static const uint32_t *slots_of_codes(radial_context *ctx, const struct categories *categories,
                                      size_t c, const struct column *column, size_t rows) {
    if (column->type != RADIAL_TEXT || column->levels->count > rows)
        return NULL;
    uint32_t *slots = SCRATCH(ctx, uint32_t, column->levels->count + 1);
    for (size_t code = 0; slots && code < column->levels->count; code++)
        slots[code + 1] = category_slot(categories, c, column->levels->texts[code]);
    return slots;
}

static void encode_cells(const struct categories *categories, size_t c, const struct column *column,
                         const uint32_t *by_code, size_t first, size_t rows, uint32_t *out) {
    double codes[TILE_ROWS];
    char buffer[SPELLING_BYTES];
    column_read(column, first, rows, codes);
    for (size_t t = 0; t < rows; t++)
        out[t * categories->count] =
            isnan(codes[t]) ? slot_of_missing(categories, c, column, first + t)
            : by_code       ? by_code[(int32_t)codes[t] + 1]
                      : category_slot(categories, c, cell_as_level(column, first + t, buffer));
}

radial_status categories_encode(radial_context *ctx, const struct categories *categories,
                                const struct column *const *columns, size_t rows, uint32_t **out) {
    size_t count = categories->count;
    const uint32_t **by_code = SCRATCH(ctx, const uint32_t *, count);
    *out = SCRATCH(ctx, uint32_t, round_up(rows, TILE_PADDING) * count);
    for (size_t c = 0; by_code && c < count; c++)
        by_code[c] = columns[c] ? slots_of_codes(ctx, categories, c, columns[c], rows) : NULL;
    TRY(ctx->status);
    for (size_t first = 0; first < rows && !ctx->cancelled; first += TILE_ROWS)
        for (size_t c = 0; c < count; c++)
            if (columns[c])
                encode_cells(categories, c, columns[c], by_code[c], first,
                             min_size(TILE_ROWS, rows - first), *out + first * count + c);
    return check_cancelled(ctx);
}
