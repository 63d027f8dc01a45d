/*
 * Finding the length of a season. The series is whitened by a first-order autoregression, and each
 * length p is judged by the analysis of variance of its phases: with sums of squares B between them
 * and W within, F = (B / (p - 1)) / (W / (n - p)), and the phases' variance at its likeliest,
 *
 *     ln(Bayes factor) = n/2 ln((W + B) / (W + B / F)) - (p - 1)/2 ln F.
 */
#include "series/seasons.h"

#include "core/linalg.h"

#include <string.h>

enum {
    LONGEST_PERIOD = 400,
    MOST_VALUES = 4000, /* the latest */
    CORRELATED_LAGS = 60,
    SLOPED_VALUES = 100, /* from here on, a season hardly tilts the line */
    YEAR_PHASES = 12,    /* a year of days is judged by its months */
};

/* Lengths that the calendar makes common need one cycle less than the rest, and less evidence
 * if they are short or a week of known days. */
static const size_t customary[] = {4, 7, 12, 24, 48, 52, 96, 144, 168, 288, 336};
#define CUSTOMARY_EVIDENCE 3.0
#define OTHER_EVIDENCE 9.0
#define MOST_OVERSTATEMENT 3.0 /* beyond it, the swings are left to the autoregression */
#define YEAR_DAYS 365.25
#define GROSS_SHARE 0.002
#define CLIPPED_AT 5.0 /* mean absolute values, so that a spike or a shift hides no season */

struct search {
    size_t n;
    double *x; /* whitened, with 0 where missing */
    double *means;
    double squares, freedom;
    double time_products; /* the sum of t x, before any season was taken out */
    bool has_season;      /* one has been taken out */
};

static void centre(size_t n, double *x) {
    double mean = summarise(n, x).mean;
    for (size_t t = 0; t < n; t++)
        x[t] = isnan(x[t]) ? 0 : x[t] - mean;
}

/* Standardises the values, less those that lie a whole range beyond nearly all others. */
static void drop_gross_values(size_t n, const double *values, double *x) {
    size_t count = 0;
    for (size_t t = 0; t < n; t++) {
        x[count] = values[t];
        count += !isnan(values[t]);
    }
    double share = fmin(0.5, GROSS_SHARE + 1 / (double)count);
    double low = select_quantile(count, x, share),
           high = select_quantile(count, x, 1 - share - 1e-9);
    for (size_t t = 0; t < n; t++)
        x[t] = low < high && (values[t] < 2 * low - high || values[t] > 2 * high - low) ? NAN
                                                                                        : values[t];
    standardise(n, x, x);
}

/* Leaves n - 1 values. */
static void whiten(size_t n, const double *values, double *x) {
    double squares = 1e-24, products = 0, size = 0;
    drop_gross_values(n, values, x);
    double slope = line_slope(n, x);
    for (size_t t = 0; t < n; t++)
        x[t] -= slope * ((double)t - (double)n / 2);
    for (size_t t = 1; t < n; t++)
        if (!isnan(x[t] + x[t - 1])) {
            squares += x[t - 1] * x[t - 1];
            products += x[t] * x[t - 1];
        }
    for (size_t t = 1; t < n; t++)
        x[t - 1] = x[t] - clamp(products / squares, 0, 1) * x[t - 1];
    centre(n - 1, x);
    for (size_t t = 0; t + 1 < n; t++)
        size += CLIPPED_AT * fabs(x[t]) / (double)n;
    for (size_t t = 0; t + 1 < n; t++)
        x[t] = clamp(x[t], -size, size);
    centre(n - 1, x);
}

static size_t phases_of(double period) {
    return period == floor(period) && period <= MOST_PHASES ? (size_t)period : YEAR_PHASES;
}

/* Sets the means at each phase, and returns B. */
static double phase_means(const struct search *s, double period) {
    size_t phases = phases_of(period);
    double counts[YEAR_PHASES] = {0}, between = 0;
    bool whole = period == (double)phases;
    memset(s->means, 0, phases * sizeof *s->means);
    for (size_t first = 0; whole && first < s->n; first += phases) {
        size_t count = min_size(phases, s->n - first);
#pragma omp simd
        for (size_t j = 0; j < count; j++)
            s->means[j] += s->x[first + j];
    }
    for (size_t t = 0; !whole && t < s->n; t++) {
        s->means[season_phase(period, phases, t)] += s->x[t];
        counts[season_phase(period, phases, t)]++;
    }
    size_t cycles = s->n / phases, rest = s->n % phases;
    for (size_t j = 0; j < phases; j++) {
        double count = whole ? (double)(cycles + (j < rest)) : counts[j];
        s->means[j] = count > 0 ? s->means[j] / count : 0;
        between += count * square(s->means[j]);
    }
    return between;
}

static void take_out(struct search *s, double period) {
    size_t phases = phases_of(period);
    s->squares -= phase_means(s, period);
    s->has_season = true;
    s->freedom -= (double)phases - 1;
    for (size_t t = 0; t < s->n; t++)
        s->x[t] -= s->means[season_phase(period, phases, t)];
}

/* The squares that a line takes up within the phases of a whole period, given their means. The
 * line that `whiten` took off was tilted by the season itself, which matters in a few cycles. */
static double squares_of_slope(const struct search *s, size_t period) {
    size_t cycles = s->n / period, rest = s->n % period;
    double products = s->time_products, squares = 0, p = (double)period;
    for (size_t j = 0; j < period; j++) {
        double count = (double)(cycles + (j < rest));
        products -= count * s->means[j] * ((double)j + p * (count - 1) / 2);
        squares += p * p * count * (count * count - 1) / 12;
    }
    return square(products) / squares;
}

/* ln(Bayes factor). A period needs two cycles if it is customary, and else three. */
static double evidence(const struct search *s, double period, bool is_customary) {
    double parameters = (double)phases_of(period) - 1;
    if ((is_customary ? 2 : 3) * period > (double)s->n + 1 || s->freedom < parameters + 3)
        return 0;
    double between = phase_means(s, period);
    bool is_short = s->n < SLOPED_VALUES && !s->has_season;
    double slope = is_short ? squares_of_slope(s, (size_t)period) : 0;
    double within = fmax(s->squares - between - slope, 0) + 1e-12 * (double)s->n;
    double ratio = fmax(1, between / parameters / (within / (s->freedom - parameters)));
    return s->freedom / 2 * log((within + between) / (within + between / ratio)) -
           parameters / 2 * log(ratio);
}

/* A series that swings at no fixed period seems to have many. What such a "season" leaves is still
 * correlated, and the evidence for it is overstated by 1 + 2 sum(correlation^2). */
static double overstatement(const struct search *s, double period) {
    size_t phases = phases_of(period), lags = min_size(CORRELATED_LAGS, s->n / 8);
    double *rest = s->means + MOST_PHASES, factor = 1;
    phase_means(s, period);
    for (size_t t = 0; t < s->n; t++)
        rest[t] = s->x[t] - s->means[season_phase(period, phases, t)];
    double squares = dot(s->n, rest, rest) + 1e-24;
    for (size_t lag = 1; lag <= lags; lag++)
        factor += 2 * square(dot(s->n - lag, rest, rest + lag) / squares);
    return factor;
}

struct choice {
    double period, surplus; /* of its evidence over what it needs */
    bool is_customary;
};

static void consider(const struct search *s, double period, bool is_customary,
                     struct choice *best) {
    bool is_expected = is_customary && (period <= 24 || s->has_season);
    double surplus =
        evidence(s, period, is_customary) - (is_expected ? CUSTOMARY_EVIDENCE : OTHER_EVIDENCE);
    if (surplus > best->surplus)
        *best = (struct choice){period, surplus, is_customary};
}

static bool is_customary(size_t period, const struct seasons *known) {
    for (size_t i = 0; i < COUNT_OF(customary) && known->count == 0; i++)
        if (customary[i] == period)
            return true;
    return false;
}

/* 0 if there is none. */
static double best_period(const struct search *s, const struct seasons *known, bool any_length) {
    struct choice best = {0};
    double longest = known->count ? known->periods[known->count - 1] : 1;
    for (size_t p = 2; any_length && p <= LONGEST_PERIOD; p++)
        consider(s, (double)p, is_customary(p, known), &best);
    if (fmod(longest, 24) == 0)
        consider(s, 7 * longest, true, &best);
    if ((longest == 7 || (longest == 1 && any_length)) &&
        evidence(s, YEAR_DAYS, true) > OTHER_EVIDENCE)
        consider(s, YEAR_DAYS, true, &best);
    if (best.period == 0 || best.is_customary)
        return best.period;
    double factor = overstatement(s, best.period);
    return factor < MOST_OVERSTATEMENT && best.surplus + OTHER_EVIDENCE > factor * OTHER_EVIDENCE
               ? best.period
               : 0;
}

void find_seasons(struct workspace work, size_t n, const double *x, bool any_length,
                  struct seasons *seasons) {
    *seasons = fitting_seasons(*seasons, n);
    x += n - min_size(n, MOST_VALUES);
    n = min_size(n, MOST_VALUES);
    struct summary all = summarise(n, x);
    if (!(all.sd > 0))
        return;
    struct search s = {n - 1, workspace_take(&work, n), work.next, 0, (double)all.count - 3};
    whiten(n, x, s.x);
    for (size_t t = 0; t < s.n; t++)
        s.squares += square(s.x[t]), s.time_products += (double)t * s.x[t];
    for (size_t i = 0; i < seasons->count && 2 * seasons->periods[i] <= (double)n; i++)
        take_out(&s, seasons->periods[i]);
    for (double period = 0;
         seasons->count < MOST_SEASONS && (period = best_period(&s, seasons, any_length)) > 0;) {
        for (size_t i = 0; i < seasons->count; i++)
            if (fabs(seasons->periods[i] - period) < 1) /* a known one, in finer detail */
                return;
        seasons->count = insert_sorted(seasons->count, seasons->periods, period);
        take_out(&s, period);
    }
}
