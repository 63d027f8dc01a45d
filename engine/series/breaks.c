/*
 * A jump is a change from one value to the next that is far from the usual change, and from the
 * changes at the same point of the nearest cycles. One that is soon undone is a spike; any other is
 * a level shift. A series with many jumps is simply of that kind, and is left as it is.
 */
#include "series/breaks.h"

#define JUMP_DEVIATIONS 4.5
#define BULK_SHARE 0.8       /* the scale comes from this quantile of the absolute values, */
#define BULK_DEVIATIONS 1.28 /* which a normal distribution has here */
#define SPRING_CORRELATION (-0.15)

enum {
    FEWEST_CHANGES = 6,
    LONGEST_SPIKE = 3,
    VALUES_PER_JUMP = 24, /* at the least, beyond the first two jumps */
    NEAREST_CYCLES = 2,
};

struct changes {
    const struct seasons *seasons;
    size_t n;
    const double *x;
    double usual;
};

/* The change from value `from` to value `to`, less the nearest of the changes that could explain
 * it. */
static double unexplained(const struct changes *c, size_t from, size_t to) {
    double change = c->x[to] - c->x[from], usual = c->usual * (double)(to - from);
    double least = change - usual;
    for (size_t i = 0; i < c->seasons->count; i++)
        for (int cycle = -NEAREST_CYCLES; cycle <= NEAREST_CYCLES; cycle++) {
            size_t lag =
                (size_t)(ptrdiff_t)(cycle * c->seasons->periods[i] + (cycle < 0 ? -0.5 : 0.5));
            if (cycle == 0 || from + lag >= c->n || to + lag >= c->n) /* wraps round if too early */
                continue;
            double rest = change - (c->x[to + lag] - c->x[from + lag]);
            least = fabs(rest) < fabs(least) ? rest : least;
        }
    return least;
}

/* x(t) - x(t - 1), less the same `lag` earlier, or for a lag of 0 the usual change. */
static double excess_change(const struct changes *c, size_t t, size_t lag) {
    return c->x[t] - c->x[t - 1] - (lag ? c->x[t - lag] - c->x[t - lag - 1] : c->usual);
}

/* A standard deviation of those that jumps do not disturb. */
static double change_scale(const struct changes *c, size_t lag, double *sizes) {
    size_t count = 0;
    for (size_t t = lag + 1; t < c->n; t++) {
        sizes[count] = fabs(excess_change(c, t, lag));
        count += !isnan(sizes[count]);
    }
    if (count < FEWEST_CHANGES)
        return INFINITY;
    /* Few changes leave room for a spike's two, and for doubt about the scale. */
    double share = fmin(BULK_SHARE, 1 - (lag ? 4.5 : 2.5) / (double)count);
    return select_quantile(count, sizes, share) / (BULK_DEVIATIONS * share / BULK_SHARE) *
           (1 + 8 / (double)count);
}

/* The size from which a change is a jump; infinite if there is too little to go by. */
static double jump_threshold(struct changes *c, double *sizes) {
    size_t count = 0;
    for (size_t t = 1; t < c->n; t++) {
        sizes[count] = c->x[t] - c->x[t - 1];
        count += !isnan(sizes[count]);
    }
    c->usual = count ? select_quantile(count, sizes, 0.5) : 0;
    double scale = change_scale(c, 0, sizes);
    for (size_t i = 0; i < c->seasons->count; i++)
        scale = fmin(scale, change_scale(c, (size_t)lround(c->seasons->periods[i]), sizes));
    return JUMP_DEVIATIONS * scale + 1e-9;
}

/* Whether changes tend to be undone, as noise about a level is and a random walk's are not. Their
 * correlation with the next is then -1/2, rather than 0. Jumps are left out of it. */
static bool springs_back(const struct changes *c, double threshold) {
    size_t lag = c->seasons->count ? (size_t)lround(c->seasons->periods[0]) : 0;
    double squares = 0, products = 0, before = 0;
    lag = 2 * lag < c->n ? lag : 0;
    for (size_t t = lag + 1; t < c->n; t++) {
        double change = excess_change(c, t, lag);
        change = fabs(change) < threshold ? change : 0;
        squares += change * change;
        products += change * before;
        before = change;
    }
    return products <= SPRING_CORRELATION * squares + 1e-18;
}

/* The first value after a jump from `from` to `t` that is back where it was; 0 if none is soon.
 * A jump to the very last value goes by how the series has behaved. */
static size_t spike_end(const struct changes *c, size_t from, size_t t, double jump) {
    for (size_t end = t + 1; end < c->n && end <= t + LONGEST_SPIKE; end++)
        if (fabs(unexplained(c, from, end)) < fabs(jump) / 2)
            return end;
    return t + 1 == c->n && springs_back(c, fabs(jump) / 2) ? c->n : 0;
}

/* What the same point of the nearest cycle, or else the usual change, leaves of a jump. */
static double shift_size(const struct changes *c, size_t from, size_t t, double threshold) {
    double change = c->x[t] - c->x[from];
    for (size_t i = 0; i < c->seasons->count; i++) {
        size_t lag = (size_t)lround(c->seasons->periods[i]);
        size_t other = from >= lag ? from - lag : from + lag;
        double rest =
            other + t - from < c->n ? change - (c->x[other + t - from] - c->x[other]) : NAN;
        if (fabs(rest) > threshold)
            return rest;
    }
    return change - c->usual * (double)(t - from);
}

struct breaks repair_breaks(struct workspace work, const struct seasons *seasons, size_t n,
                            double *x) {
    struct changes c = {seasons, n, x};
    struct breaks found = {0};
    double *moves = workspace_take(&work, n); /* NaN at a spike, its size at a shift, else 0 */
    double threshold = jump_threshold(&c, moves);
    size_t jumps = 0;
    for (size_t t = 0; t < n; t++)
        moves[t] = 0;
    for (size_t t = 1, from = 0; t < n; t++) {
        if (isnan(x[t]) || isnan(moves[t]))
            continue;
        double limit = threshold * sqrt((double)(t - from));
        if (fabs(x[t] - x[from] - c.usual) > limit && fabs(unexplained(&c, from, t)) > limit) {
            size_t end = spike_end(&c, from, t, unexplained(&c, from, t));
            jumps++;
            for (size_t spike = t; spike < end; spike++)
                moves[spike] = NAN;
            if (end)
                continue;
            moves[t] = shift_size(&c, from, t, limit);
        }
        from = t;
    }
    if (jumps > 2 + n / VALUES_PER_JUMP)
        return found;
    double moved = 0;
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
    if (!is_intermittent(summarise(n, values))) {
        struct breaks found = repair_breaks(work, seasons, n, x);
        scale.changed = found.spikes + found.shifts > 0;
    }
    return scale;
}
