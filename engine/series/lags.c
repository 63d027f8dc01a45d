/*
 * The latest few values are always taken, because a linear test cannot see what they tell a
 * network. Then lags join one at a time, as in a stepwise linear autoregression, while they pay for
 * themselves by the BIC.
 * Trends and seasons need no treatment: their differences are among the sums that a regression on
 * the levels can form.
 */
#include "series/lags.h"
#include "radial/series.h"

#include "core/linalg.h"

#include <math.h>

enum {
    LONGEST_OWN = 400, /* reaches a year of days */
    LONGEST_OUTSIDE = 48,
    NEAR = 12,
    MOST_ADDED = 16,
    MOST_ROWS = 20000, /* the latest */
    MOST_CANDIDATES = 2500
};

struct candidate {
    size_t list, lag;
    const double *cells; /* over the rows of the regression */
    bool forced, taken;
};

struct regression {
    radial_context *ctx;
    size_t length; /* of the series */
    size_t rows, count;
    struct candidate *candidates; /* then the target */
    double *products;             /* (count + 1) squared, of the centred columns */
    double *left, *with_target;   /* of each column, once the taken ones are projected out */
    double *basis;                /* a row of projections for each one taken */
    size_t taken;
    double complete; /* the share of rows that would have no gap */
    double *present; /* for each list, the share of its cells */
};

/* The last `count` cells over their range, with straight lines through the gaps. Text is zeros. */
static double *read_filled(radial_context *ctx, const struct column *column, size_t rows,
                           size_t count, double *present) {
    double *cells = SCRATCH(ctx, double, count);
    *present = 1;
    if (!cells || column->type == RADIAL_TEXT)
        return cells;
    column_read(column, rows - count, count, cells);
    double least = INFINITY, most = -INFINITY;
    size_t next = 0; /* the first cell that is not yet settled */
    for (size_t t = 0; t < count; t++) {
        if (isinf(cells[t]))
            fail_infinite(ctx, column->name, rows - count + t);
        if (isnan(cells[t])) {
            *present -= t > 0 && isnan(cells[t - 1]) ? 0 : 1 / (double)count;
            continue;
        }
        for (size_t gap = next; gap < t; gap++)
            cells[gap] = next ? cells[t] + (cells[next - 1] - cells[t]) * (double)(t - gap) /
                                               (double)(t - next + 1)
                              : cells[t];
        least = fmin(least, cells[t]);
        most = fmax(most, cells[t]);
        next = t + 1;
    }
    double last = next ? cells[next - 1] : 0;
    for (size_t t = 0; t < count; t++)
        cells[t] =
            t < next && least < most ? (cells[t] / 2 - last / 2) / (most / 2 - least / 2) : 0;
    return cells;
}

/* The next lag of a column is the same cells but for one at either end. */
static bool follows(const struct candidate *c, size_t i) {
    return i > 0 && c[i].list == c[i - 1].list && c[i].lag == c[i - 1].lag + 1;
}

static radial_status sum_products(struct regression *r) {
    const struct candidate *c = r->candidates;
    size_t size = r->count + 1;
    size_t n = r->rows;
    double *sums = SCRATCH(r->ctx, double, size);
    double *p = r->products = pool_raw(r->ctx, &r->ctx->scratch, size * size, sizeof *p);
    for (size_t i = 0; i < size; i++) {
        TRY(check_cancelled(r->ctx));
        sums[i] = follows(c, i) ? sums[i - 1] + c[i].cells[0] - c[i].cells[n] : 0;
        for (size_t t = 0; t < n && !follows(c, i); t++)
            sums[i] += c[i].cells[t];
        for (size_t j = 0; j <= i; j++)
            p[i * size + j] = follows(c, i) && follows(c, j)
                                  ? p[(i - 1) * size + j - 1] + c[i].cells[0] * c[j].cells[0] -
                                        c[i].cells[n] * c[j].cells[n]
                                  : dot(n, c[i].cells, c[j].cells);
    }
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++)
            p[i * size + j] -= sums[i] * sums[j] / (double)n;
    return RADIAL_OK;
}

static double product(const struct regression *r, size_t i, size_t j) {
    return r->products[max_size(i, j) * (r->count + 1) + min_size(i, j)];
}

/* Whether more than rounding is left of a column. */
static bool is_new(const struct regression *r, size_t i) {
    return r->left[i] > 1e-10 * product(r, i, i) && r->left[i] > 1e-14 * (double)r->rows;
}

/* A step of Cholesky's factorisation, with this column as the pivot. */
static void take(struct regression *r, size_t pivot) {
    size_t size = r->count + 1;
    r->candidates[pivot].taken = true;
    r->complete *= r->present[r->candidates[pivot].list];
    if (!is_new(r, pivot))
        return;
    double *row = r->basis + r->taken * size;
    double length = sqrt(r->left[pivot]);
    for (size_t i = 0; i < size; i++) {
        row[i] = product(r, pivot, i);
        for (const double *earlier = r->basis; earlier < row; earlier += size)
            row[i] -= earlier[pivot] * earlier[i];
        row[i] /= length;
    }
    for (size_t i = 0; i < size; i++) {
        r->left[i] -= row[i] * row[i];
        r->with_target[i] -= row[i] * row[r->count];
    }
    r->taken++;
}

/* In units of the BIC. Beyond its own price a lag must remove a quarter of a percent of the error,
 * outdo the luck of the many as far back, and make up for the rows that it takes off the table. */
static double price(const struct regression *r, size_t lag) {
    double n = (double)r->rows;
    double lost = (double)lag / (double)r->length;
    return log(n) + n / 400 + 4 * log(fmax(1, (double)lag / NEAR)) + n * lost * lost;
}

/* The candidate that lowers the criterion most; `count` if none does. Lags that would cost half of
 * the rows to gaps are passed over. */
static size_t best_candidate(const struct regression *r) {
    size_t best = r->count;
    double top = 0;
    double n = (double)r->rows;
    for (size_t i = 0; i < r->count && is_new(r, r->count) && 4 * (r->taken + 1) < r->rows; i++) {
        const struct candidate *c = &r->candidates[i];
        if (c->taken || !is_new(r, i) || r->complete * r->present[c->list] < 0.5)
            continue;
        double share = r->with_target[i] * r->with_target[i] / r->left[i] / r->left[r->count];
        double gain = -n * log(fmax(1 - share, 1e-10)) - price(r, c->lag);
        best = gain > top ? i : best;
        top = fmax(top, gain);
    }
    return best;
}

static radial_status select_candidates(struct regression *r) {
    size_t size = r->count + 1;
    size_t forced = 0;
    for (size_t i = 0; i < r->count; i++)
        forced += r->candidates[i].forced;
    r->left = SCRATCH(r->ctx, double, size);
    r->with_target = SCRATCH(r->ctx, double, size);
    r->basis = SCRATCH(r->ctx, double, (forced + MOST_ADDED) * size);
    TRY(sum_products(r));
    for (size_t i = 0; i < size; i++) {
        r->left[i] = product(r, i, i);
        r->with_target[i] = product(r, i, r->count);
    }
    for (size_t i = 0; i < r->count; i++)
        if (r->candidates[i].forced)
            take(r, i);
    for (size_t added = 0, best; added < MOST_ADDED && (best = best_candidate(r)) < r->count;
         added++)
        take(r, best);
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
    size_t count = is_own ? min_size(8, max_size(2, rows / 50)) : 1;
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
    struct candidate *next = r.candidates = SCRATCH(ctx, struct candidate, r.count + 1);
    const double *targets = read_filled(ctx, target, rows, span, &r.complete);
    for (size_t i = 0; i < count && ctx->status == RADIAL_OK; i++) {
        const struct lag_list *list = &lists[i];
        const double *cells = read_filled(ctx, list->column, rows, span, &r.present[i]);
        size_t always = lags_always_taken(list->column == target, usable, r.present[i]);
        for (size_t j = 0; cells && j < lags_on_offer(list, target, usable, count); j++) {
            size_t lag = list->lags ? list->lags[j] : j;
            *next++ = (struct candidate){i, lag, cells + longest - lag, list->lags || j < always};
        }
    }
    TRY(ctx->status);
    *next = (struct candidate){count, .cells = targets + longest + horizon};
    TRY(select_candidates(&r));
    return hand_over(&r, lists);
}
