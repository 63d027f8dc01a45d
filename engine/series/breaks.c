/*
 * A jump is a change from one value to the next that is far from the usual change, and from the
 * changes at the same point of each season's nearest cycles. One that is soon undone is a spike;
 * any other is a level shift. A series with many jumps is simply of that kind, and is left as it
 * is.
 */
#include "series/breaks.h"

#include <string.h>

#define JUMP_DEVIATIONS 5.0        /* under one in a million normal changes is so large */
#define BULK_SHARE 0.8             /* the scale comes from this quantile of the absolute values, */
#define BULK_DEVIATIONS 1.28       /* which a normal distribution has here */
#define STEADY_CORRELATION (-0.15) /* between white noise's -1/2 and a random walk's 0 */
#define GROSS_RANGES 2.0 /* a last value so far from all others is a spike in any series */

enum {
    FEWEST_CHANGES = 4,
    FEWEST_SEASONAL_CHANGES = 6,
    SHORT_SPIKE = 3, /* a longer one must end in a jump too */
    LONGEST_SPIKE = 16,
    VALUES_PER_JUMP = 12, /* at the least, beyond the first two jumps */
    NEAR_CYCLES = 5,      /* the cycles that a change is compared with */
};

struct changes {
    const struct seasons *seasons;
    size_t n;
    const double *x;
    double usual;
    size_t best; /* the season that explains changes best; the count of seasons for none */
    double threshold;
};

/* The changes between the same two points of the nearest cycles, ascending. Returns their number.
 */
static size_t seasonal_changes(const struct changes *c, double period, size_t from, size_t to,
                               double *out) {
    size_t count = 0;
    for (size_t i = 0; i < 2 * NEAR_CYCLES && count < NEAR_CYCLES; i++) {
        size_t cycles = i / 2 + 1, lag = (size_t)((double)cycles * period + 0.5);
        if (i % 2 ? to + lag >= c->n : lag > from)
            continue;
        count = insert_sorted(count, out,
                              i % 2 ? c->x[to + lag] - c->x[from + lag]
                                    : c->x[to - lag] - c->x[from - lag]);
    }
    return count;
}

/* The change from value `from` to value `to`, less a season's median one or else the usual one. NaN
 * if no other cycle has both values. Of two in the middle, the nearer is taken; and a lone other
 * cycle blames whichever of the two is the less usual. */
static double excess(const struct changes *c, size_t season, size_t from, size_t to, bool lenient) {
    double change = c->x[to] - c->x[from], usual = c->usual * (double)(to - from),
           others[NEAR_CYCLES];
    if (season == c->seasons->count)
        return change - usual;
    size_t count = seasonal_changes(c, c->seasons->periods[season], from, to, others);
    if (count == 0)
        return NAN;
    double low = others[(count - 1) / 2], high = others[count / 2];
    if (!lenient)
        return change - (low + high) / 2;
    return count == 1 && fabs(low - usual) > fabs(change - usual)
               ? 0
               : change - clamp(change, low, high);
}

/* A standard deviation of the excess changes that jumps do not disturb. */
static double excess_scale(const struct changes *c, size_t season, double *sizes) {
    enum { MOST_CHANGES = 300 };
    size_t count = 0;
    for (size_t t = 1; t < c->n; t += (c->n / MOST_CHANGES) | 1) {
        sizes[count] = fabs(excess(c, season, t - 1, t, false));
        count += !isnan(sizes[count]);
    }
    if (count < (season < c->seasons->count ? FEWEST_SEASONAL_CHANGES : FEWEST_CHANGES))
        return INFINITY;
    /* Few changes leave room for those of a spike, and for doubt about the scale. */
    double share = fmin(BULK_SHARE, 1 - (season < c->seasons->count ? 4.5 : 2.5) / (double)count);
    return select_quantile(count, sizes, share) / (BULK_DEVIATIONS * share / BULK_SHARE) *
           (1 + 8 / (double)count);
}

static void measure_changes(struct changes *c, double *sizes) {
    size_t count = 0;
    for (size_t t = 1; t < c->n; t++) {
        sizes[count] = c->x[t] - c->x[t - 1];
        count += !isnan(sizes[count]);
    }
    c->usual = count ? select_quantile(count, sizes, 0.5) : 0;
    c->best = c->seasons->count;
    c->threshold = INFINITY;
    for (size_t season = c->seasons->count + 1; season-- > 0;) {
        double threshold = JUMP_DEVIATIONS * excess_scale(c, season, sizes) + 1e-9;
        c->best = threshold < c->threshold ? season : c->best;
        c->threshold = fmin(c->threshold, threshold);
    }
}

static bool is_jump(const struct changes *c, size_t from, size_t to) {
    double limit = c->threshold * sqrt((double)(to - from)),
           jump = excess(c, c->best, from, to, true);
    if (!(fabs(jump) > limit))
        return false;
    for (size_t season = 0; season < c->seasons->count; season++) {
        double rest = fabs(excess(c, season, from, to, true));
        if (rest <= limit || (isnan(rest) && season == 0))
            return false;
    }
    return true;
}

/* Whether the level is steady beside a jump: if that dwarfs all else, or if changes tend to be
 * undone, as noise about a level is and a random walk's are not: their correlation with the next is
 * then -1/2, rather than 0. */
static bool is_steady(const struct changes *c, double jump) {
    struct summary rest = summarise(c->n - 1, c->x);
    double squares = 0, products = 0, before = 0;
    for (size_t t = 1; t < c->n; t++) {
        double change = excess(c, c->best, t - 1, t, false);
        change = fabs(change) < c->threshold ? change : 0;
        squares += change * change;
        products += change * before;
        before = change;
    }
    return products <= STEADY_CORRELATION * squares + 1e-18 ||
           fabs(jump) > GROSS_RANGES * (rest.most - rest.least);
}

/* The first value after a jump from `from` to `t` that is back where it was; 0 if none is soon.
 * From a steady level, a jump to the very last value is taken to be a spike. */
static size_t spike_end(const struct changes *c, size_t from, size_t t, double jump) {
    for (size_t end = t + 1; end < c->n && end <= t + LONGEST_SPIKE; end++)
        if (fabs(excess(c, c->best, from, end, false)) < fabs(jump) / 2 &&
            (end <= t + SHORT_SPIKE || (8 * (end - t) <= c->n && is_jump(c, end - 1, end))))
            return end;
    return t + 1 == c->n && is_steady(c, jump) ? c->n : 0;
}

/* Sets NaN at a spike, its size at a shift, and else 0. Returns the number of jumps. */
static size_t find_jumps(const struct changes *c, double *moves) {
    size_t jumps = 0;
    memset(moves, 0, c->n * sizeof *moves);
    for (size_t t = 1, from = 0; t < c->n; t++) {
        if (isnan(c->x[t]) || isnan(moves[t]))
            continue;
        if (is_jump(c, from, t)) {
            double jump = excess(c, c->best, from, t, false);
            size_t end = spike_end(c, from, t, jump);
            jumps++;
            for (size_t spike = t; spike < end; spike++)
                moves[spike] = isnan(c->x[spike]) ? 0 : NAN;
            if (end)
                continue;
            moves[t] = jump;
        }
        from = t;
    }
    return jumps;
}

struct breaks repair_breaks(struct workspace work, const struct seasons *seasons, size_t n,
                            double *x) {
    struct seasons fitting = fitting_seasons(*seasons, n);
    struct changes c = {&fitting, n, x};
    struct breaks found = {0};
    double *moves = workspace_take(&work, n), moved = 0;
    measure_changes(&c, moves);
    if (find_jumps(&c, moves) > 2 + n / VALUES_PER_JUMP)
        return found;
    for (size_t t = n; t-- > 0;) {
        x[t] += isnan(moves[t]) ? NAN : moved;
        if (isnan(moves[t])) {
            found.last_spike = found.spikes++ ? found.last_spike : t;
        } else if (moves[t] != 0) {
            found.last_shift = found.shifts++ ? found.last_shift : t;
            moved += moves[t];
        }
    }
    return found;
}

struct standardised standardise_repaired(struct workspace work, const struct seasons *seasons,
                                         size_t n, const double *values, double *x) {
    struct standardised scale = standardise(n, values, x);
    if (!is_intermittent(summarise(n, values)))
        scale.changed = count_breaks(repair_breaks(work, seasons, n, x)) > 0;
    return scale;
}
