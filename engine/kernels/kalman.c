#include "kernels/kalman.h"

#include "kernels/vector.h"

/* Filters run in pairs of vectors, as each step waits for a division. The product of so many
 * variances stays within range, and shares one logarithm. */
enum { PAIR = 2, STEPS_PER_LOG = 16 };

struct state {
    vec level, slope, level_variance, covariance, slope_variance;
};

INLINE struct state load_state(const struct kalman_bank *bank, size_t i) {
    return (struct state){load(bank->level + i), load(bank->slope + i),
                          load(bank->level_variance + i), load(bank->covariance + i),
                          load(bank->slope_variance + i)};
}

INLINE void store_state(struct kalman_bank *bank, size_t i, struct state s) {
    store(bank->level + i, s.level);
    store(bank->slope + i, s.slope);
    store(bank->level_variance + i, s.level_variance);
    store(bank->covariance + i, s.covariance);
    store(bank->slope_variance + i, s.slope_variance);
}

INLINE struct state advance(const struct kalman_bank *bank, size_t i, struct state s) {
    vec rho = load(bank->persistence + i), phi = load(bank->damping + i);
    vec with_slope = rho * s.covariance + s.slope_variance;
    return (struct state){
        rho * s.level + s.slope + load(bank->drift + i), phi * s.slope,
        rho * (rho * s.level_variance + s.covariance) + with_slope + load(bank->level_shock + i),
        phi * with_slope, phi * phi * s.slope_variance + load(bank->slope_shock + i)};
}

/* Takes in a value whose error has the given variance, and returns e^2 / F. */
INLINE vec observe(struct state *s, double x, vec variance) {
    vec precision = 1 / variance, error = x - s->level;
    vec level_gain = s->level_variance * precision, slope_gain = s->covariance * precision;
    s->level += level_gain * error;
    s->slope += slope_gain * error;
    s->slope_variance -= slope_gain * s->covariance;
    s->covariance -= level_gain * s->covariance;
    s->level_variance -= level_gain * s->level_variance;
    return error * error * precision;
}

static void filter(struct kalman_bank *bank, size_t n, const double *x) {
    for (size_t first = 0; first < KALMAN_FILTERS; first += PAIR * LANES) {
        struct state s[PAIR];
        vec squares[PAIR] = {0}, recent[PAIR] = {0}, logs[PAIR] = {0};
        UNROLLED (v, PAIR)
            s[v] = load_state(bank, first + v * LANES);
        for (size_t start = 0; start < n; start += STEPS_PER_LOG) {
            vec product[PAIR] = {splat(1), splat(1)};
            for (size_t t = start; t < n && t < start + STEPS_PER_LOG; t++)
                UNROLLED (v, PAIR) {
                    s[v] = advance(bank, first + v * LANES, s[v]);
                    if (isnan(x[t]))
                        continue;
                    vec variance = s[v].level_variance + load(bank->noise + first + v * LANES);
                    vec square = observe(&s[v], x[t], variance);
                    squares[v] += square;
                    recent[v] = KALMAN_FORGETTING * recent[v] + square;
                    product[v] *= variance;
                }
            UNROLLED (v, PAIR)
                logs[v] += vlog(product[v]);
        }
        UNROLLED (v, PAIR) {
            size_t i = first + v * LANES;
            store_state(bank, i, s[v]);
            store(bank->squares + i, squares[v]);
            store(bank->recent_squares + i, recent[v]);
            store(bank->log_variances + i, logs[v]);
        }
    }
}

static void project(struct kalman_bank *bank, const double *weights, const double *scales,
                    size_t steps, double *mean, double *variance) {
    for (size_t h = 0; h < steps; h++) {
        vec sum = {0}, spread = {0};
        for (size_t i = 0; i < KALMAN_FILTERS; i += LANES) {
            struct state s = advance(bank, i, load_state(bank, i));
            store_state(bank, i, s);
            sum += load(weights + i) * s.level;
        }
        mean[h] = vsum(sum);
        for (size_t i = 0; i < KALMAN_FILTERS; i += LANES) {
            vec apart = load(bank->level + i) - mean[h];
            vec own = load(bank->level_variance + i) + load(bank->noise + i);
            spread += load(weights + i) * (load(scales + i) * own + apart * apart);
        }
        variance[h] = vsum(spread);
    }
}

DEFINE_KERNELS(kalman) = {filter, project};
