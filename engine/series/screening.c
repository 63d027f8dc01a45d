/*
 * A network costs a hundred times as much as the rest of a forecast, and the few origins of a
 * backtest often favour it by luck. So it must first show promise one step ahead, where every value
 * is evidence. A stepwise regression stands in for it, on the chosen lags x, their hinges
 * max(0, x - knot), and the products of the latest few.
 */
#include "series/screening.h"

#include "series/lags.h"
#include "series/stepwise.h"

enum {
    FEWEST_VALUES = 40,
    MOST_VALUES = 4000, /* the latest, as for the autoregression */
    MIXED_LAGS = 4,
    PRODUCTS = MIXED_LAGS * (MIXED_LAGS - 1) / 2,
};

static const double knots[] = {-1.2, -0.4, 0.4, 1.2}; /* standard deviations */
enum { SHAPES = 1 + COUNT_OF(knots) };
_Static_assert(SHAPES *MOST_CHOSEN_LAGS + PRODUCTS <= MOST_TERMS, "the terms must fit");

/* Of the linear error. Economic and hourly series seldom come below the first, and chaotic ones
 * mostly below the second. Only that counts in a short one, where a bend in the trend passes for
 * one in the lags. */
#define LIKELY_ERROR 0.9
#define SURE_ERROR 0.7

/* Lists the lags, then their hinges and products, and then the target. */
static void list_terms(struct workspace *work, const struct lag_list *list, size_t n,
                       const double *x, struct stepwise *r) {
    size_t reach = longest_lag(list, 1) + 1;
    r->rows = n - reach;
    for (size_t k = 0; k < SHAPES; k++) {
        double *bent = workspace_take(work, n);
        for (size_t t = 0; t < n; t++)
            bent[t] = k > 0 ? fmax(0, x[t] - knots[k - 1]) : x[t];
        for (size_t i = 0; i < list->count; i++)
            r->columns[r->count++] = bent + reach - 1 - list->lags[i];
    }
    for (size_t i = 1; i < min_size(list->count, MIXED_LAGS); i++)
        for (size_t j = 0; j < i; j++) {
            double *product = workspace_take(work, n);
            for (size_t t = 0; t < r->rows; t++)
                product[t] = r->columns[i][t] * r->columns[j][t];
            r->columns[r->count++] = product;
        }
    r->columns[r->count] = x + reach;
}

radial_status screen_for_units(radial_context *ctx, const struct series *s, struct screening *out) {
    size_t n = min_size(s->n, MOST_VALUES);
    *out = (struct screening){0};
    if (n < FEWEST_VALUES)
        return RADIAL_OK;
    struct column column;
    double *x = column_new(ctx, "", RADIAL_FLOAT64, n, &column);
    struct workspace work = {
        pool_raw(ctx, &ctx->scratch, (SHAPES + PRODUCTS) * n + STEPWISE_WORKSPACE, sizeof *x)};
    TRY(ctx->status);
    double unit = standardise(n, s->repaired + s->n - n, x).unit;
    if (!(s->ahead.sd[0] > EXACT_SD * unit))
        return RADIAL_OK;
    fill_missing(n, x);
    struct lag_list list = {&column};
    TRY(choose_lags(ctx, &column, n, 1, &list, 1));
    struct stepwise bent = {.forced = list.count};
    list_terms(&work, &list, n, x, &bent);
    bent.price = log((double)(n * bent.count));
    struct stepwise straight = bent;
    straight.count = list.count;
    straight.columns[list.count] = bent.columns[bent.count];
    stepwise_fit(work, &bent);
    stepwise_fit(work, &straight);
    bool is_long = n >= LONG_SERIES;
    out->error_ratio = stepwise_error(&bent) / stepwise_error(&straight);
    out->is_sure = out->error_ratio < SURE_ERROR;
    out->is_nonlinear = out->is_sure || (is_long && out->error_ratio < LIKELY_ERROR);
    /* The chosen lags reach further back than the autoregression's. */
    out->is_promising = out->is_nonlinear ||
                        (is_long && unit * stepwise_error(&bent) < LIKELY_ERROR * s->linear_sd);
    return RADIAL_OK;
}
