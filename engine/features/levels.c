#include "features/levels.h"

#include "core/sort.h"
#include "features/folded_text.h"
#include "features/terms.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RARER = 10,    /* a spelling this many times rarer than another is a slip, whatever its shape */
    KEY_BYTES = 6, /* as many as a double holds exactly */
    DEEPEST_KEY = 4 * KEY_BYTES,
    MOST_COMPARED = 4
};

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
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

/* KEY_BYTES of the folded text from `depth` on, as a number that orders as they do. */
static double folded_key(const char *text, size_t depth) {
    uint64_t key = 0;
    int c = 1;
    while (*text == ' ')
        text++;
    for (size_t i = 0; i < depth + KEY_BYTES; i++) {
        c = c ? next_folded(&text, c) : 0;
        key = i < depth ? 0 : key << 8 | (uint64_t)c;
    }
    return (double)key;
}

/* By radix on the first bytes, and by comparison among the few texts that share those. */
static radial_status sort_folded(radial_context *ctx, const char *const *texts, struct keyed *items,
                                 size_t count, size_t depth, struct placed_text *out) {
    if (count <= MOST_COMPARED || depth >= DEEPEST_KEY) {
        for (size_t i = 0; i < count; i++)
            out[i] = (struct placed_text){texts[items[i].index], (uint32_t)items[i].index};
        if (count > 1)
            qsort(out, count, sizeof *out, compare_placed);
        return RADIAL_OK;
    }
    for (size_t i = 0; i < count; i++)
        items[i].key = folded_key(texts[items[i].index], depth);
    TRY(sort_keyed(ctx, items, count));
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && items[end].key == items[start].key)
            end++;
        TRY(sort_folded(ctx, texts, items + start, end - start, depth + KEY_BYTES, out + start));
    }
    return RADIAL_OK;
}

/* The texts that have rows, or without `counts` all, in scratch memory. Sets *count to theirs. */
static struct placed_text *sorted_texts(radial_context *ctx, const char *const *texts,
                                        const size_t *counts, size_t *count) {
    struct keyed *items = pool_raw(ctx, &ctx->scratch, *count, sizeof *items);
    struct placed_text *sorted = pool_raw(ctx, &ctx->scratch, *count, sizeof *sorted);
    size_t found = 0;
    for (size_t i = 0; sorted && i < *count; i++)
        if (!counts || counts[i] > 0)
            items[found++].index = i;
    *count = found;
    return sorted && sort_folded(ctx, texts, items, found, 0, sorted) == RADIAL_OK ? sorted : NULL;
}

uint32_t *level_order_new(radial_context *ctx, struct pool *pool, const radial_field *field) {
    size_t count = field->level_count;
    if (field->level_order)
        return pool_copy(ctx, pool, field->level_order, count, sizeof(uint32_t));
    const struct placed_text *sorted = sorted_texts(ctx, field->levels, NULL, &count);
    uint32_t *order = NEW(ctx, pool, uint32_t, count);
    for (size_t i = 0; sorted && order && i < count; i++)
        order[i] = sorted[i].place;
    return order;
}

/* It may in short codes, such as mW and MW, and in mixed case, such as the genotype AaBb. */
static bool case_may_matter(const char *text) {
    for (const char *c = text; *c; c++)
        if (*c >= 'a' && *c <= 'z' && c[1] >= 'A' && c[1] <= 'Z')
            return true;
    text += strspn(text, " ");
    return strlen(text) < 3 || !text[2 + strspn(text + 2, " ")];
}

/* Moves the rows of texts that fold alike to the commonest of them. Where case may matter, all the
 * others must be rare, unless the column is known to be `careless` of case. */
static bool merge_alike(const struct placed_text *alike, size_t count, bool careless,
                        size_t *counts) {
    size_t *usual = &counts[alike->place];
    bool may_matter = false;
    for (size_t i = 0; i < count; i++) {
        usual = counts[alike[i].place] > *usual ? &counts[alike[i].place] : usual;
        may_matter |= !careless && case_may_matter(alike[i].text);
    }
    for (size_t i = 0; i < count; i++) {
        const size_t *rows = &counts[alike[i].place];
        if (may_matter && rows != usual && RARER * *rows > *usual)
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        size_t *rows = &counts[alike[i].place];
        if (rows != usual) {
            *usual += *rows;
            *rows = 0;
        }
    }
    return !may_matter;
}

/* Returns whether the column has shown itself careless of case, as "Yes" beside "YES" does. */
static bool merge_spellings(const struct placed_text *sorted, size_t count, bool careless,
                            size_t *counts) {
    bool shown = false;
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && compare_folded(sorted[start].text, sorted[end].text) == 0)
            end++;
        if (end > start + 1)
            shown |= merge_alike(sorted + start, end - start, careless, counts);
    }
    return shown;
}

radial_status levels_collect(radial_context *ctx, const struct column *column, size_t *counts,
                             bool merges, radial_field *field) {
    size_t count = column->levels->count, found = SIZE_MAX;
    const struct placed_text *sorted = sorted_texts(ctx, column->levels->texts, counts, &count);
    const char **levels = SCRATCH(ctx, const char *, count + 1);
    uint32_t *order = SCRATCH(ctx, uint32_t, count);
    TRY(ctx->status);
    if (merges && merge_spellings(sorted, count, false, counts))
        merge_spellings(sorted, count, true, counts);
    for (size_t least = 1; found > MAX_FIELD_LEVELS; least += 1 + least / 8) {
        found = 0;
        for (size_t i = 0; i < count; i++)
            if (counts[sorted[i].place] >= least) {
                order[found] = (uint32_t)found;
                levels[found++] = sorted[i].text;
            }
    }
    field->levels = levels;
    field->level_count = found;
    field->level_order = found > MOST_IN_BYTE_ORDER ? order : NULL;
    if (!field->level_order) {
        qsort(levels, found, sizeof *levels, compare_texts);
        field->level_order = level_order_new(ctx, &ctx->scratch, field);
    }
    return ctx->status;
}

const size_t *usual_spellings(radial_context *ctx, const struct column *column, size_t rows) {
    const struct dictionary *texts = column->levels;
    size_t *counts = level_counts_new(ctx, column, rows);
    radial_field field = {0};
    if (!counts || levels_collect(ctx, column, counts, true, &field) != RADIAL_OK)
        return NULL;
    for (size_t code = 0; code < texts->count; code++) {
        double level = counts[code] > 0 ? UNSEEN : level_find(&field, texts->texts[code]);
        counts[code] =
            level < 0 ? code : (size_t)dictionary_find(texts, field.levels[(size_t)level]);
    }
    return counts;
}

double level_find(const radial_field *field, const char *text) {
    return (double)find_folded(field->levels, field->level_order,
                               field->levels ? (long)field->level_count : 0, text);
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
