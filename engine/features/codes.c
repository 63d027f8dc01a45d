/*
 * A column holds codes if the target's mean jumps from each value to the next. The rows of each
 * value are dealt into two halves, which give two independent measures, p and q, of each jump. Then
 *
 *     F = sum of w (p + q)^2 / sum of w (p - q)^2
 *
 * is about 1 without jumps, however the noise varies. They must also be as large as the differences
 * between any two values are, which rules out a function that is steep but smooth.
 */
#include "features/codes.h"

#include "core/random.h"
#include "core/sort.h"
#include "features/survey.h"
#include "features/terms.h"

enum { SAMPLED_ROWS = 8192 };
/* In standard deviations of ln F, which are sqrt(6 / jumps). */
static const double LEAST_EVIDENCE = 3.5;
/* The variance of the jumps over that of the means: 2 if they are independent, near 0 if smooth. */
static const double LEAST_ROUGHNESS = 0.7;

static const double MOST_UNIQUE = 0.5; /* the share of the rows whose value no other has */

static size_t sampled_row(size_t i, size_t count, size_t rows) {
    return i * rows / count + scramble(i) % (rows / count);
}

/* `sorted` has the sample's cells, each with its row. */
static bool jumps(const struct keyed *sorted, size_t count, const struct feature *target) {
    double sums = 0, differences = 0, weight = 0, steps = 0, first = 0, second = 0, products = 0;
    double before[2] = {0}, rows_before = 0, origin = feature_value(target, sorted[0].index);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && sorted[end].key == sorted[start].key)
            end++;
        size_t half = (end - start) / 2;
        double means[2] = {0};
        for (size_t i = 0; i < 2 * half; i++)
            means[i % 2] +=
                (feature_value(target, sorted[start + i].index) - origin) / (double)half;
        if (half == 0)
            continue;
        double w = rows_before * (double)half / (rows_before + (double)half);
        double p = means[0] - before[0], q = means[1] - before[1];
        sums += w * (p + q) * (p + q);
        differences += w * (p - q) * (p - q);
        first += w * means[0], second += w * means[1], products += w * means[0] * means[1];
        weight += w;
        steps += w > 0;
        before[0] = means[0], before[1] = means[1], rows_before = (double)half;
    }
    return steps + 1 >= FEWEST_CODES &&
           sums > differences * exp(LEAST_EVIDENCE * sqrt(6 / steps)) &&
           (sums - differences) / 4 > LEAST_ROUGHNESS * (products - first * second / weight);
}

/* A row of the sample is unique among `times` as many rows if it is so in each of those samples. */
static bool values_repeat(const struct keyed *sorted, size_t count, double times) {
    size_t distinct = 0;
    double unique = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_first = i == 0 || sorted[i].key != sorted[i - 1].key;
        distinct += is_first;
        unique += is_first && (i + 1 == count || sorted[i].key != sorted[i + 1].key);
    }
    return distinct >= FEWEST_CODES && pow(unique / (double)count, times) <= MOST_UNIQUE;
}

radial_status codes_find(radial_context *ctx, const struct view *view, const struct column *column,
                         struct labels *out) {
    size_t sampled = min_size(view->rows, SAMPLED_ROWS), count = 0;
    double first = column_number(column, 0);
    *out = (struct labels){0};
    if (first > floor(first))
        return RADIAL_OK;
    struct pool mark = ctx->scratch;
    struct keyed *sorted = pool_raw(ctx, &ctx->scratch, sampled, sizeof *sorted);
    TRY(ctx->status);
    bool is_whole = true;
    for (size_t i = 0; i < sampled && is_whole; i++) {
        size_t row = sampled_row(i, sampled, view->rows);
        sorted[count] = (struct keyed){column_number(column, row), .index = row};
        is_whole = !(sorted[count].key > floor(sorted[count].key));
        count += !isnan(sorted[count].key);
    }
    bool found = false;
    TRY(sort_keyed(ctx, sorted, is_whole ? count : 0));
    bool may_be_codes =
        is_whole && values_repeat(sorted, count, (double)view->rows / (double)sampled);
    for (size_t o = 0; may_be_codes && o < min_size(view->targets, MOST_EFFECTS); o++)
        found = found || jumps(sorted, count, &view->features[view->inputs + o]);
    pool_rewind(&ctx->scratch, mark);
    return found ? labels_find(ctx, column, view->rows, MAX_FIELD_LEVELS, false, out)
                 : check_cancelled(ctx);
}
