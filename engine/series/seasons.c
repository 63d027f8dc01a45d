/*
 * Classical decomposition, with two changes that short and drifting series need. The mean at each
 * phase of a season discounts old cycles, as far as that would have predicted the later ones. And
 * each harmonic of those means, of power P where noise alone would give N, shrinks by about 1 - N /
 * P.
 */
#include "series/seasons.h"

#include <string.h>

/* What a cycle weighs beside the next one. */
static const double discounts[] = {1, 0.9, 0.75, 0.5, 0.2};
enum { DISCOUNTS = COUNT_OF(discounts) };

/* A season that is out of step with the rows, such as the year in days, keeps only its outline. */
enum { OUTLINE_HARMONICS = 26 };

#define DISCOUNT_POWER 0.25 /* of the evidence, as between the families of trends */
enum { NEAR_HARMONICS = 5 };
#define STRONG_RATIO 10.0 /* of P to N: no neighbour counts for more */
#define OWN_RATIO 8.0     /* at which a harmonic's own counts as much as its neighbours' */

struct season {
    double period;
    size_t phases;
    double *shape; /* at each phase */
};

static size_t phase_of(const struct season *s, size_t t) {
    return season_phase(s->period, s->phases, t);
}

/* The mean change over a cycle, in the half cycle nearest to `first`. */
static double cycle_change(size_t n, const double *x, size_t width, size_t first) {
    size_t count = min_size(max_size(width / 2, 2), n - width);
    first = min_size(first, n - width - count);
    double sum = 0;
    for (size_t t = first; t < first + count; t++)
        sum += x[t + width] - x[t];
    return sum / (double)count;
}

/* Takes off a centred moving average of one cycle. Beyond its ends, x repeats its nearest cycle. */
static void detrend(size_t n, const double *x, size_t width, double *padded, double *out) {
    size_t half = width / 2;
    double first_change = cycle_change(n, x, width, 0), last_change = cycle_change(n, x, width, n);
    memcpy(padded + half, x, n * sizeof *x);
    for (size_t t = 0; t < half; t++) {
        padded[t] = padded[t + width] - first_change;
        padded[half + n + t] = padded[half + n + t - width] + last_change;
    }
    double sum = 0, excess = width % 2 ? 0 : 0.5; /* an even cycle counts half of either end */
    for (size_t t = 0; t < 2 * half; t++)
        sum += padded[t];
    for (size_t t = 0; t < n; t++) {
        sum += padded[t + 2 * half];
        out[t] = x[t] - (sum - excess * (padded[t] + padded[t + 2 * half])) / (double)width;
        sum -= padded[t];
    }
}

struct noise {
    double variance, correlation; /* of what the shape leaves, and between neighbours */
    double share;                 /* of that variance in a mean at one phase */
};

/* Sets the shape to the discounted means, averaged over the discounts. Returns noise.share. */
static double mean_by_phase(struct workspace work, const struct season *s, size_t n,
                            const double *x) {
    double *means = workspace_take(&work, DISCOUNTS * s->phases);
    double *counts = workspace_take(&work, DISCOUNTS * s->phases);
    double weights[DISCOUNTS] = {0}, errors = 0, share = 0;
    double per_phase = fmax(1, s->period / (double)s->phases);
    memset(means, 0, 2 * DISCOUNTS * s->phases * sizeof *means);
    for (size_t t = 0; t < n; t++) {
        size_t first = DISCOUNTS * phase_of(s, t);
        double *mean = means + first, *count = counts + first, seen = count[0] > 0;
        if (isnan(x[t]))
            continue;
        errors += seen;
        for (size_t k = 0; k < DISCOUNTS; k++) {
            double error = x[t] - mean[k];
            weights[k] += seen * error * error;
            count[k] = discounts[k] * count[k] + 1;
            mean[k] += error / count[k];
        }
    }
    for (size_t k = 0; k < DISCOUNTS; k++)
        weights[k] = -DISCOUNT_POWER * errors * log(weights[k] + 1e-24) / 2;
    normalise_logs(DISCOUNTS, weights);
    for (size_t phase = 0; phase < s->phases; phase++) {
        s->shape[phase] = 0;
        for (size_t k = 0; k < DISCOUNTS; k++)
            s->shape[phase] += weights[k] * means[DISCOUNTS * phase + k];
    }
    double cycles = fmax(1, (errors + (double)s->phases) / (double)s->phases / per_phase);
    for (size_t k = 0; k < DISCOUNTS; k++) {
        double d = discounts[k], last = pow(d, cycles);
        share += weights[k] * (d < 1 ? (1 - d) * (1 + last) / ((1 + d) * (1 - last)) : 1 / cycles);
    }
    return share / per_phase;
}

static struct noise measure_noise(const struct season *s, size_t n, const double *x, double share) {
    double count = 0, squares = 0, products = 0, before = 0;
    for (size_t t = 0; t < n; t++) {
        double rest = isnan(x[t]) ? 0 : x[t] - s->shape[phase_of(s, t)];
        count += !isnan(x[t]);
        squares += rest * rest;
        products += rest * before;
        before = rest;
    }
    return (struct noise){squares / fmax(1, count - (double)s->phases),
                          squares > 0 ? clamp(products / squares, 0, 0.99) : 0, share};
}

/* A harmonic's own P / N is noisy unless it is large, so it is drawn to that of its neighbours. */
static double share_kept(size_t count, const double *ratios, size_t k) {
    size_t first = k > NEAR_HARMONICS ? k - NEAR_HARMONICS : 1,
           last = min_size(count, k + NEAR_HARMONICS);
    double near = 0, own = ratios[k] / (ratios[k] + OWN_RATIO);
    for (size_t j = first; j <= last; j++)
        near += fmin(ratios[j], STRONG_RATIO) / (double)(last - first + 1);
    return fmax(0, 1 - 1 / (own * ratios[k] + (1 - own) * near + 1e-24));
}

/* Returns the parameters that are left. The noise has the spectrum of an autoregression. */
static double shrink_harmonics(struct workspace work, const struct season *s, struct noise noise) {
    size_t m = s->phases;
    size_t count = s->period == (double)m ? m / 2 : min_size(m / 2, OUTLINE_HARMONICS);
    double *cosines = workspace_take(&work, m), *sines = workspace_take(&work, m);
    double *a = workspace_take(&work, count + 1), *b = workspace_take(&work, count + 1);
    double *ratios = workspace_take(&work, count + 1);
    double rho = noise.correlation, parameters = 0;
    for (size_t j = 0; j < m; j++)
        sincos(2 * M_PI * (double)j / (double)m, &sines[j], &cosines[j]);
    for (size_t k = 1; k <= count; k++) {
        a[k] = b[k] = 0;
        for (size_t j = 0, at = 0; j < m; j++, at += k - (at + k < m ? 0 : m)) {
            a[k] += s->shape[j] * cosines[at];
            b[k] += s->shape[j] * sines[at];
        }
        double spectrum = (1 - rho * rho) / (1 - 2 * rho * cosines[k] + rho * rho);
        ratios[k] = (square(a[k]) + square(b[k])) /
                    ((double)m * noise.share * noise.variance * spectrum + 1e-24);
    }
    memset(s->shape, 0, m * sizeof *s->shape);
    for (size_t k = 1; k <= count; k++) {
        double terms = 2 * k == m ? 1 : 2;
        double kept = share_kept(count, ratios, k);
        parameters += terms * kept;
        for (size_t j = 0, at = 0; j < m && kept > 0; j++, at += k - (at + k < m ? 0 : m))
            s->shape[j] += kept * terms / (double)m * (a[k] * cosines[at] + b[k] * sines[at]);
    }
    return parameters;
}

/* Missing values are filled from the shape as it stands, which takes a few rounds. */
static double fit_season(struct workspace work, const struct season *s, size_t n, const double *x) {
    double *filled = workspace_take(&work, n), *detrended = workspace_take(&work, n);
    size_t width = (size_t)lround(s->period), missing = 0;
    double share = 1;
    for (size_t t = 0; t < n; t++)
        missing += isnan(x[t]) != 0;
    memset(s->shape, 0, s->phases * sizeof *s->shape);
    for (size_t round = 0; round < (missing ? 3 : 1); round++) {
        for (size_t t = 0; missing && t < n; t++)
            filled[t] = x[t] - s->shape[phase_of(s, t)];
        if (missing)
            fill_missing(n, filled);
        for (size_t t = 0; missing && t < n; t++)
            filled[t] += s->shape[phase_of(s, t)];
        detrend(n, missing ? filled : x, width, work.next, detrended);
        for (size_t t = 0; missing && t < n; t++)
            detrended[t] = isnan(x[t]) ? NAN : detrended[t];
        share = mean_by_phase(work, s, n, detrended);
    }
    return shrink_harmonics(work, s, measure_noise(s, n, detrended, share));
}

double remove_seasons(struct workspace work, const struct seasons *seasons, size_t n, double *x,
                      size_t steps, double *ahead) {
    double *shape = workspace_take(&work, MOST_PHASES);
    double parameters = 0;
    memset(ahead, 0, steps * sizeof *ahead);
    for (size_t i = 0; i < seasons->count && season_fits(seasons->periods[i], n); i++) {
        double period = seasons->periods[i];
        struct season s = {period, min_size((size_t)period, MOST_PHASES), shape};
        parameters += fit_season(work, &s, n, x);
        for (size_t t = 0; t < n; t++)
            x[t] -= shape[phase_of(&s, t)];
        for (size_t h = 0; h < steps; h++)
            ahead[h] += shape[phase_of(&s, n + h)];
    }
    return parameters;
}
