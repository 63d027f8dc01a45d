#include "series/groups.h"

#include "core/hash_table.h"
#include "core/random.h"
#include "data/origin.h"

#include <stdlib.h>

enum {
    ROWS_PER_REPEAT =
        10, /* with fewer repeats than one in so many, rows were duplicated by mistake */
    KEYS_PER_REPEAT = 4, /* a key of numbers has no more values for each row at the busiest time */
};

/* By a text's bytes, not its code, so that two datasets agree. */
static uint64_t hash_keys(struct keys keys, size_t row) {
    uint64_t hash = 0;
    for (size_t i = 0; i < keys.count; i++) {
        const char *text = column_text(keys.columns[i], row);
        double number = text ? 0 : column_number(keys.columns[i], row);
        uint64_t digits = 0; /* of a long id, which a double would round */
        hash = hash_number(hash, number);
        if (fabs(number) >= 0x1p53 && column_magnitude(keys.columns[i], row, &digits))
            hash = scramble(hash ^ digits);
        for (; text && *text; text++)
            hash = scramble(hash ^ (unsigned char)*text);
    }
    return hash;
}

radial_status groups_match(radial_context *ctx, const struct groups *groups, struct keys own,
                           size_t rows, struct keys other, size_t *numbers) {
    struct hash_tally index;
    TRY(hash_tally_new(ctx, groups->count + rows, &index));
    for (size_t i = 0; i < groups->count; i++)
        hash_tally_add(&index, hash_keys(own, groups->rows[groups->starts[i]]));
    for (size_t row = 0; row < rows; row++)
        numbers[row] = hash_tally_add(&index, hash_keys(other, row));
    return RADIAL_OK;
}

/* Numbers the distinct keys as they first appear. A row without a time gets SIZE_MAX. */
static radial_status number_rows(radial_context *ctx, size_t rows, struct keys keys,
                                 const double *times, size_t *numbers, size_t *count) {
    struct pool mark = ctx->scratch;
    struct hash_tally index;
    TRY(hash_tally_new(ctx, keys.count ? rows : 1, &index));
    for (size_t row = 0; row < rows; row++)
        numbers[row] =
            times && isnan(times[row]) ? SIZE_MAX : hash_tally_add(&index, hash_keys(keys, row));
    *count = index.distinct;
    pool_rewind(&ctx->scratch, mark);
    return check_cancelled(ctx);
}

static int compare_rows(const void *a, const void *b, void *times) {
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    double x = ((const double *)times)[first], y = ((const double *)times)[second];
    return x != y ? (x > y) - (x < y) : (first > second) - (first < second);
}

/* Without zones, an hour of a weekend night in spring or autumn may come twice. */
static bool may_be_put_back(const struct clock *clock, double time) {
    if (clock->kind != CLOCK_DATES || clock->dates.has_zone || clock->dates.unit < UNIT_MINUTE)
        return false;
    int month = date_day_of(time).month;
    double since_sunday =
        time - 3 * DAY_SECONDS - 7 * DAY_SECONDS * round((time / DAY_SECONDS - 3) / 7);
    return since_sunday >= -3600 && since_sunday < 4 * 3600 &&
           (month == 3 || month == 4 || month == 10 || month == 11);
}

static void sort_group(const struct clock *clock, size_t first, size_t end, struct groups *g) {
    double *times = clock->universal;
    size_t *rows = g->rows, sorted = first + 1;
    while (sorted < end && times[rows[sorted]] >= times[rows[sorted - 1]])
        sorted++;
    if (sorted < end)
        qsort_r(rows + first, end - first, sizeof *rows, compare_rows, times);
    for (size_t i = first + 1; i < end; i++) {
        double time = times[rows[i]];
        bool is_third = i > first + 1 && time == times[rows[i - 2]];
        if (time == times[rows[i - 1]] && (is_third || !may_be_put_back(clock, time)))
            g->first_repeat = g->repeats++ ? g->first_repeat : i;
    }
}

radial_status groups_make(radial_context *ctx, size_t rows, struct keys keys,
                          const struct clock *clock, struct groups *out) {
    size_t *numbers = pool_raw(ctx, &ctx->scratch, rows, sizeof *numbers);
    *out = (struct groups){.rows = pool_raw(ctx, &ctx->scratch, rows, sizeof *out->rows)};
    TRY(number_rows(ctx, rows, keys, clock->universal, numbers, &out->count));
    size_t *next = SCRATCH(ctx, size_t, out->count + 2);
    TRY(ctx->status);
    for (size_t row = 0; row < rows; row++)
        if (numbers[row] != SIZE_MAX)
            next[numbers[row] + 2]++;
    for (size_t i = 2; i < out->count + 2; i++)
        next[i] += next[i - 1];
    for (size_t row = 0; row < rows; row++)
        if (numbers[row] != SIZE_MAX)
            out->rows[next[numbers[row] + 1]++] = row;
    out->starts = next;
    for (size_t i = 0; i < out->count && clock->universal; i++)
        sort_group(clock, out->starts[i], out->starts[i + 1], out);
    return RADIAL_OK;
}

static size_t most_at_one_time(const struct clock *clock, const struct groups *all) {
    size_t most = 1;
    for (size_t i = 1, run = 1; i < all->starts[all->count]; i++) {
        run = clock->universal[all->rows[i]] == clock->universal[all->rows[i - 1]] ? run + 1 : 1;
        most = max_size(most, run);
    }
    return most;
}

bool holds_labels(const struct column *column, size_t rows) {
    for (size_t row = 0; row < rows && column->type != RADIAL_TEXT; row++)
        if (column_number(column, row) != floor(column_number(column, row)))
            return false;
    return true;
}

/* Only the count and the repeats are kept. */
static radial_status try_keys(radial_context *ctx, size_t rows, struct keys keys,
                              const struct clock *clock, struct groups *split) {
    struct pool mark = ctx->scratch;
    TRY(groups_make(ctx, rows, keys, clock, split));
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

radial_status find_keys(radial_context *ctx, const radial_dataset *data, const bool *taken,
                        const struct clock *clock, const struct groups *groups, struct keys *alone,
                        struct keys *together) {
    size_t busiest = most_at_one_time(clock, groups);
    struct keys labels = {0};
    struct groups split;
    *alone = *together = labels;
    for (size_t j = 0;
         j < data->count && ROWS_PER_REPEAT * groups->repeats >= data->rows && alone->count < 2;
         j++) {
        const struct column *column = &data->columns[j];
        if (taken[j] || is_named_as_time(column) || !holds_labels(column, data->rows))
            continue;
        TRY(try_keys(ctx, data->rows, (struct keys){{column}, 1}, clock, &split));
        struct keys *list = split.repeats == 0 ? alone : &labels;
        if (ROWS_PER_KEY * split.count <= data->rows && list->count < MOST_KEYS &&
            (column->type == RADIAL_TEXT || split.count <= KEYS_PER_REPEAT * busiest))
            list->columns[list->count++] = column;
    }
    /* From the last on, each is left out if the others suffice. */
    for (size_t i = labels.count + 1; i-- > 0 && !alone->count;) {
        struct keys rest = {0};
        for (size_t j = 0; j < labels.count; j++)
            if (j != i)
                rest.columns[rest.count++] = labels.columns[j];
        TRY(try_keys(ctx, data->rows, rest, clock, &split));
        if (split.repeats == 0)
            labels = rest;
        if (split.repeats == 0 && ROWS_PER_KEY * split.count <= data->rows)
            *together = rest;
    }
    return RADIAL_OK;
}
