#include "features/levels.h"

#include "data/labels.h"
#include "kernels/tile.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t *level_counts_new(radial_context *ctx, const struct column *column, size_t rows) {
    size_t *counts = SCRATCH(ctx, size_t, column->levels->count);
    for (size_t first = 0; counts && first < rows; first += TILE_ROWS) {
        double codes[TILE_ROWS];
        size_t count = min_size(TILE_ROWS, rows - first);
        column_read(column, first, count, codes);
        for (size_t t = 0; t < count; t++)
            if (!isnan(codes[t]))
                counts[(size_t)codes[t]]++;
    }
    return counts;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

radial_status levels_collect(radial_context *ctx, const struct column *column, const size_t *counts,
                             size_t most, radial_field *field) {
    const struct dictionary *texts = column->levels;
    const char **levels = SCRATCH(ctx, const char *, texts->count + 1);
    TRY(ctx->status);
    size_t found = SIZE_MAX;
    for (size_t least = 1; found > most; least += 1 + least / 8) {
        found = 0;
        for (size_t code = 0; code < texts->count; code++)
            if (counts[code] >= least)
                levels[found++] = texts->texts[code];
    }
    qsort(levels, found, sizeof *levels, compare_texts);
    field->levels = levels;
    field->level_count = found;
    field->level_order = level_order_new(ctx, &ctx->scratch, field);
    return ctx->status;
}

/* The next byte in lower case, for ASCII and the accented letters of Latin-1; 0 where only spaces
 * are left. io/export/fields.c has the same for exported models. */
static int next_folded(const char **text, int previous) {
    int c = (unsigned char)*(*text)++;
    if (c == ' ' && !(*text)[strspn(*text, " ")])
        return 0;
    return (c >= 'A' && c <= 'Z') || (previous == 0xc3 && c >= 0x80 && c <= 0x9e) ? c + 32 : c;
}

static int compare_folded(const char *a, const char *b) {
    while (*a == ' ')
        a++;
    while (*b == ' ')
        b++;
    while (*a == *b && *a > ' ' && *a <= '~')
        a++, b++;
    for (int previous = 0;;) {
        int x = next_folded(&a, previous);
        int y = next_folded(&b, previous);
        if (x != y || x == 0)
            return x - y;
        previous = x;
    }
}

radial_status levels_drop_slips(radial_context *ctx, const struct column *column,
                                const size_t *counts, radial_field *field) {
    enum { RARER = 10 };
    const char **kept = SCRATCH(ctx, const char *, field->level_count + 1);
    size_t count = 0;
    TRY(ctx->status);
    for (size_t i = 0; i < field->level_count; i++) {
        const char *level = field->levels[i];
        size_t rows = counts[dictionary_find(column->levels, level)];
        bool is_slip = false;
        for (size_t j = 0; j < field->level_count; j++)
            is_slip |= compare_folded(level, field->levels[j]) == 0 &&
                       RARER * rows <= counts[dictionary_find(column->levels, field->levels[j])];
        if (!is_slip)
            kept[count++] = level;
    }
    field->levels = kept;
    field->level_count = count;
    field->level_order = NULL;
    field->level_order = level_order_new(ctx, &ctx->scratch, field);
    return ctx->status;
}

struct placed_text {
    const char *text;
    uint32_t place;
};

static int compare_placed(const void *a, const void *b) {
    const struct placed_text *x = a, *y = b;
    int order = compare_folded(x->text, y->text);
    return order ? order : strcmp(x->text, y->text);
}

uint32_t *level_order_new(radial_context *ctx, struct pool *pool, const radial_field *field) {
    size_t count = field->level_count;
    if (field->level_order)
        return pool_copy(ctx, pool, field->level_order, count, sizeof(uint32_t));
    struct placed_text *sorted = SCRATCH(ctx, struct placed_text, count);
    uint32_t *order = NEW(ctx, pool, uint32_t, count);
    if (!order)
        return NULL;
    for (size_t i = 0; i < count; i++)
        sorted[i] = (struct placed_text){field->levels[i], (uint32_t)i};
    qsort(sorted, count, sizeof *sorted, compare_placed);
    for (size_t i = 0; i < count; i++)
        order[i] = sorted[i].place;
    return order;
}

double level_find(const radial_field *field, const char *text) {
    const uint32_t *order = field->level_order;
    size_t count = field->levels ? field->level_count : 0;
    size_t first = 0;
    for (size_t end = count; first < end;) {
        size_t middle = (first + end) / 2;
        if (compare_folded(field->levels[order[middle]], text) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t i = first;
    for (; i < count && compare_folded(field->levels[order[i]], text) == 0; i++)
        if (strcmp(field->levels[order[i]], text) == 0)
            return order[i];
    return i == first + 1 ? (double)order[first] : UNSEEN;
}

struct placed_number {
    double value, place;
};

radial_status levels_of_numbers(radial_context *ctx, const radial_field *field, size_t count,
                                double *cells) {
    struct placed_number *numbers = SCRATCH(ctx, struct placed_number, field->level_count);
    size_t known = 0;
    TRY(ctx->status);
    for (size_t i = 0; i < field->level_count; i++) {
        char *end = NULL;
        double value =
            field->levels ? (double)strtoll(field->levels[i], &end, 10) : field->level_values[i];
        if (!end || (!*end && end != field->levels[i]))
            numbers[known++] = (struct placed_number){value, (double)i};
    }
    qsort(numbers, known, sizeof *numbers, compare_numbers);
    for (size_t t = 0; t < count; t++) {
        if (isnan(cells[t]))
            continue;
        const struct placed_number *found =
            bsearch(&cells[t], numbers, known, sizeof *numbers, compare_numbers);
        char text[32] = "";
        if (!found)
            snprintf(text, sizeof text, "%.15g", cells[t]);
        cells[t] = found ? found->place : level_find(field, text);
    }
    return check_cancelled(ctx);
}
