#include "mixture/text/rows.h"

#include "core/random.h"
#include "core/sort.h"
#include "features/levels.h"

#include <stdlib.h>
#include <string.h>

struct tally {
    const char *text;
    double weight;
    size_t rows;
};

static int compare_tallies(const void *first, const void *second) {
    const struct tally *p = first;
    const struct tally *q = second;
    return p->weight != q->weight ? (p->weight > q->weight ? -1 : 1) : strcmp(p->text, q->text);
}

radial_status category_of_column(radial_context *ctx, const struct column *column,
                                 const struct view *weights, radial_category *out) {
    struct tally *tallies = SCRATCH(ctx, struct tally, column->levels->count);
    const size_t *usual = usual_spellings(ctx, column, weights->rows);
    TRY(ctx->status);
    for (size_t first = 0; first < weights->rows; first += TILE_ROWS) {
        double codes[TILE_ROWS];
        size_t rows = min_size(TILE_ROWS, weights->rows - first);
        column_read(column, first, rows, codes);
        for (size_t t = 0; t < rows; t++)
            if (!isnan(codes[t])) {
                tallies[usual[(int32_t)codes[t]]].weight += view_weight(weights, first + t);
                tallies[usual[(int32_t)codes[t]]].rows++;
            }
    }
    size_t seen = 0;
    for (size_t code = 0; code < column->levels->count; code++) {
        tallies[code].text = column->levels->texts[code];
        if (tallies[code].rows > 0)
            tallies[seen++] = tallies[code];
    }
    qsort(tallies, seen, sizeof *tallies, compare_tallies);
    size_t count = min_size(seen, MOST_LEVELS);
    const char **levels = SCRATCH(ctx, const char *, count);
    double *shares = SCRATCH(ctx, double, count);
    TRY(ctx->status);
    /* Good and Turing: new levels come about as often as those that were seen once. These count
     * half, like the one row that is added, so that a new level is rarer than any known. */
    double total = 1;
    double others = 0.5;
    for (size_t l = 0; l < seen; l++) {
        total += tallies[l].weight;
        others += tallies[l].weight * (l >= count ? 1 : tallies[l].rows == 1 ? 0.5 : 0);
        if (l < count) {
            levels[l] = tallies[l].text;
            shares[l] = tallies[l].weight;
        }
    }
    *out = (radial_category){column->name, count, levels, shares, others / total};
    return RADIAL_OK;
}

radial_status mixed_rows_gather(radial_context *ctx, const struct mixed_rows *rows,
                                const size_t *list, size_t count, struct mixed_rows *out) {
    size_t texts = rows->texts;
    *out = *rows;
    out->slots = SCRATCH(ctx, uint32_t, round_up(count, TILE_PADDING) * texts);
    TRY(view_gather(ctx, &rows->view, list, count, &out->view));
    for (size_t t = 0; t < count; t++)
        memcpy(out->slots + t * texts, rows->slots + list[t] * texts, texts * sizeof(uint32_t));
    return RADIAL_OK;
}

radial_status mixed_rows_sample(radial_context *ctx, const struct mixed_rows *rows, size_t count,
                                uint64_t seed, struct mixed_rows *out) {
    size_t all = rows->view.rows;
    count = min_size(count, all);
    size_t *list = SCRATCH(ctx, size_t, count);
    struct random random = random_stream(seed, count);
    TRY(ctx->status);
    for (size_t i = 0; i < count; i++) {
        size_t start = i * all / count;
        list[i] = start + random_below(&random, (i + 1) * all / count - start);
    }
    return mixed_rows_gather(ctx, rows, list, count, out);
}

/* Tukey's lambda approximation, good to 0.02 between the 0.1% points. */
static double normal_quantile(double p) {
    return 4.91 * (pow(p, 0.14) - pow(1 - p, 0.14));
}

radial_status mixed_rows_rank(radial_context *ctx, struct mixed_rows *rows, uint64_t seed) {
    size_t n = rows->view.rows;
    struct keyed *order = SCRATCH(ctx, struct keyed, n);
    size_t *shuffled = SCRATCH(ctx, size_t, n);
    double *scores = SCRATCH(ctx, double, n);
    TRY(ctx->status);
    for (size_t t = 0; t < n && rows->view.inputs > 0; t++)
        scores[t] = normal_quantile(((double)t + 0.5) / (double)n);
    for (size_t a = 0; a < rows->view.inputs; a++) {
        struct random random = random_stream(seed, a);
        double *cells = (double *)gathered_cells(&rows->view, a);
        size_t present = 0;
        random_order(&random, shuffled, n);
        for (const size_t *t = shuffled; t < shuffled + n; t++)
            if (!isnan(cells[*t]))
                order[present++] = (struct keyed){cells[*t], .index = *t};
            else
                cells[*t] = scores[random_below(&random, n)];
        TRY(sort_keyed(ctx, order, present));
        for (size_t i = 0; i < present; i++)
            cells[order[i].index] = scores[(2 * i + 1) * n / (2 * present)];
        TRY(check_cancelled(ctx));
    }
    rows->view.has_missing = false;
    return RADIAL_OK;
}
