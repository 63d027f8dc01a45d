/*
 * The latest few values are always taken, because a linear test cannot see what they tell a
 * network. Then lags join one at a time, as in a stepwise linear autoregression, while they pay for
 * themselves by the BIC.
 * Trends and seasons need no treatment: their differences are among the sums that a regression on
 * the levels can form.
 */
#include "series/lags.h"

#include "core/argmax.h"
#include "series/stepwise.h"

enum {
    LONGEST_OWN = 400, /* reaches a year of days */
    LONGEST_OUTSIDE = 48,
    NEAR = 12, /* the lags up to here pay nothing for their distance */
    MOST_LATEST = 8,
    MOST_ADDED = MOST_CHOSEN_LAGS - MOST_LATEST,
    MOST_ROWS = 20000, /* the latest */
    MOST_CANDIDATES = 2500
};

struct candidate {
    size_t list, lag;
    bool taken;
};

struct regression {
    radial_context *ctx;
    size_t length; /* of the series */
    size_t rows, count;
    struct candidate *candidates;
    const double **columns; /* theirs, then the target */
    double complete;        /* the share of rows that would have no missing value */
    double *present;        /* for each list, 1 less its runs of missing values for each cell */
};

/* The last `count` cells, standardised and with lines through the missing ones. Text is zeros. */
static double *read_filled(radial_context *ctx, const struct column *column, size_t rows,
                           size_t count, double *present) {
    double *cells = SCRATCH(ctx, double, count);
    *present = 1;
    if (!cells || column->type == RADIAL_TEXT)
        return cells;
    column_read(column, rows - count, count, cells);
    for (size_t t = 0; t < count; t++) {
        if (isinf(cells[t]))
            fail_infinite(ctx, column->name, rows - count + t);
        if (isnan(cells[t]) && (t == 0 || !isnan(cells[t - 1])))
            *present -= 1 / (double)count;
    }
    standardise(count, cells, cells);
    fill_missing(count, cells);
    return cells;
}

/* In units of the BIC. Beyond its own price a lag must remove a quarter of a percent of the error,
 * outdo the luck of the many as far back, and make up for the rows that it takes off the table. */
static double price(const struct regression *r, size_t lag) {
    double n = (double)r->rows;
    double lost = (double)lag / (double)r->length;
    return log(n) + n / 400 + 4 * log(fmax(1, (double)lag / NEAR)) + n * lost * lost;
}

static void take(struct regression *r, struct selection *s, size_t i) {
    r->candidates[i].taken = true;
    r->complete *= r->present[r->candidates[i].list];
    selection_take(s, i);
}

/* Lags that would cost half of the rows to missing values are passed over. */
static radial_status select_candidates(struct regression *r) {
    double *gains = SCRATCH(r->ctx, double, r->count);
    struct workspace work = {
        pool_raw(r->ctx, &r->ctx->scratch, selection_doubles(r->count, r->count), sizeof(double))};
    TRY(r->ctx->status);
    struct selection s = selection_new(work, r->rows, r->count, r->columns);
    for (size_t i = 0; i <= r->count; i++) {
        TRY(check_cancelled(r->ctx));
        selection_read(&s, i);
    }
    for (size_t i = 0; i < r->count; i++)
        if (r->candidates[i].taken)
            take(r, &s, i);
    for (size_t added = 0; added < MOST_ADDED; added++) {
        for (size_t i = 0; i < r->count; i++) {
            const struct candidate *c = &r->candidates[i];
            bool is_affordable = r->complete * r->present[c->list] >= 0.5;
            gains[i] = is_affordable ? selection_gain(&s, i) - price(r, c->lag) : 0;
        }
        size_t best = argmax(gains, r->count, 1);
        if (!(gains[best] > 0))
            break;
        take(r, &s, best);
    }
    return RADIAL_OK;
}

/* The number of lags that are on offer, from 0 on. */
static size_t lags_on_offer(const struct lag_list *list, const struct column *target, size_t rows,
                            size_t lists) {
    if (list->lags)
        return list->count;
    size_t most = list->column->type == RADIAL_TEXT ? 0
                  : list->column == target          ? LONGEST_OWN
                                                    : min_size(LONGEST_OUTSIDE, 2000 / lists);
    return 1 + min_size(most, rows / 3);
}

static size_t lags_always_taken(bool is_own, size_t rows, double present) {
    size_t count = is_own ? min_size(MOST_LATEST, max_size(2, rows / 50)) : 1;
    while (count > 1 && pow(present, (double)count + 1) < 0.6)
        count--;
    return count;
}

static radial_status hand_over(const struct regression *r, struct lag_list *lists) {
    size_t *lags = SCRATCH(r->ctx, size_t, r->count);
    TRY(r->ctx->status);
    for (size_t i = 0; i < r->count; i++) {
        const struct candidate *c = &r->candidates[i];
        if (i == 0 || c->list != c[-1].list)
            lists[c->list] =
                (struct lag_list){lists[c->list].column, lags, 0, lists[c->list].same_step};
        if (c->taken) {
            *lags++ = c->lag;
            lists[c->list].count++;
        }
    }
    return RADIAL_OK;
}

radial_status choose_lags(radial_context *ctx, const struct column *target, size_t rows,
                          size_t horizon, struct lag_list *lists, size_t count) {
    struct regression r = {ctx, rows, .present = SCRATCH(ctx, double, count)};
    size_t usable = rows - horizon;
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        size_t offered = lags_on_offer(&lists[i], target, usable, count);
        r.count += offered;
        for (size_t j = 0; j < offered; j++)
            longest = max_size(longest, lists[i].lags ? lists[i].lags[j] : j);
    }
    if (r.count > MOST_CANDIDATES)
        return fail(ctx, RADIAL_INVALID, "cannot choose among %zu lags, but only %d: list them all",
                    r.count, MOST_CANDIDATES);
    r.rows = min_size(usable - longest, MOST_ROWS);
    size_t span = longest + r.rows + horizon;
    struct candidate *next = r.candidates = SCRATCH(ctx, struct candidate, r.count);
    const double **column = r.columns = SCRATCH(ctx, const double *, r.count + 1);
    const double *targets = read_filled(ctx, target, rows, span, &r.complete);
    for (size_t i = 0; i < count && ctx->status == RADIAL_OK; i++) {
        const struct lag_list *list = &lists[i];
        const double *cells = read_filled(ctx, list->column, rows, span, &r.present[i]);
        size_t always = lags_always_taken(list->column == target, usable, r.present[i]);
        for (size_t j = 0; cells && j < lags_on_offer(list, target, usable, count); j++) {
            size_t lag = list->lags ? list->lags[j] : j;
            *next++ = (struct candidate){i, lag, list->lags || j < always};
            *column++ = cells + longest - lag;
        }
    }
    TRY(ctx->status);
    *column = targets + longest + horizon;
    TRY(select_candidates(&r));
    return hand_over(&r, lists);
}
