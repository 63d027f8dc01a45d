/* The parts of a forecast, each against an independent calculation. */
#include "support.h"

#include "core/linalg.h"
#include "core/random.h"
#include "kernels/kalman.h"
#include "series/backtest.h"
#include "series/stepwise.h"

enum { STEPS = 40, SHOCKS = 2 * STEPS + 2 };

/* Each value's loadings on the independent shocks, by running the model on one shock at a time. */
static void model_loadings(const struct kalman_bank *b, size_t i, double loadings[STEPS][SHOCKS]) {
    for (size_t shock = 0; shock < SHOCKS; shock++) {
        double level = shock == 0 ? sqrt(b->level_variance[i]) : 0;
        double slope = shock == 1 ? sqrt(b->slope_variance[i]) : 0;
        for (size_t t = 0; t < STEPS; t++) {
            level =
                b->persistence[i] * level + slope + (shock == 2 * t + 2) * sqrt(b->level_shock[i]);
            slope = b->damping[i] * slope + (shock == 2 * t + 3) * sqrt(b->slope_shock[i]);
            loadings[t][shock] = level;
        }
    }
}

/* The filter's sums are x' C^-1 x and ln |C|, for the covariance C of the values that are present.
 */
static void filters_give_the_normal_density(void **state) {
    (void)state;
    struct random random = random_stream(1, 0);
    struct kalman_bank start = {0};
    double x[STEPS], present[STEPS], loadings[STEPS][SHOCKS], covariance[STEPS * STEPS];
    size_t times[STEPS], n = 0;
    for (size_t t = 0; t < STEPS; t++) {
        x[t] = t % 7 == 3 ? NAN : random_normal(&random);
        times[n] = t, present[n] = x[t];
        n += !isnan(x[t]);
    }
    double *const settings[] = {start.persistence,   start.damping,     start.noise,
                                start.level_shock,   start.slope_shock, start.level_variance,
                                start.slope_variance};
    for (size_t i = 0; i < KALMAN_FILTERS * COUNT_OF(settings); i++)
        settings[i / KALMAN_FILTERS][i % KALMAN_FILTERS] = 0.1 + 0.9 * random_uniform(&random);
    for (enum isa isa = ISA_BASELINE; isa <= isa_detect(); isa++) {
        struct kalman_bank bank = start;
        kalman_kernels(isa)->filter(&bank, STEPS, x);
        for (size_t i = 0; i < KALMAN_FILTERS; i += 5) {
            double solved[STEPS];
            model_loadings(&start, i, loadings);
            for (size_t a = 0; a < n * n; a++)
                covariance[a] = dot(SHOCKS, loadings[times[a / n]], loadings[times[a % n]]) +
                                (a / n == a % n) * start.noise[i];
            assert_true(cholesky(n, covariance));
            memcpy(solved, present, sizeof solved);
            cholesky_solve(n, covariance, 1, solved);
            assert_close(dot(n, present, solved), bank.squares[i], 1e-9);
            assert_close(cholesky_log_determinant(n, covariance), bank.log_variances[i], 1e-9);
        }
    }
}

static void stepwise_finds_the_true_terms(void **state) {
    (void)state;
    enum { ROWS = 50, COLUMNS = 8 };
    static double memory[STEPWISE_WORKSPACE];
    double cells[COLUMNS + 1][ROWS];
    const double slopes[COLUMNS] = {0, 2, 0, 0, -0.5, 0, 0, 0.01};
    struct random random = random_stream(2, 0);
    struct stepwise r = {ROWS, COLUMNS, .price = 4};
    for (size_t t = 0; t < ROWS; t++) {
        double common = random_normal(&random);
        cells[COLUMNS][t] = 3;
        for (size_t j = 0; j < COLUMNS; j++) {
            cells[j][t] = common + random_normal(&random);
            cells[COLUMNS][t] += slopes[j] * cells[j][t];
        }
    }
    for (size_t j = 0; j <= COLUMNS; j++)
        r.columns[j] = cells[j];
    stepwise_fit((struct workspace){memory}, &r);
    assert_close(3, r.intercept, 1e-10);
    for (size_t j = 0; j < COLUMNS; j++)
        assert_close(slopes[j], r.slopes[j], 1e-10);
}

/* Independent errors of variances 1 and 3 are best mixed 3 to 1, which leaves a variance of 3/4. */
static void shares_go_by_precision(void **state) {
    (void)state;
    enum { ORIGINS = 4000, HORIZON = 3 };
    static double truths[ORIGINS * HORIZON], own[ORIGINS * HORIZON], rival[ORIGINS * HORIZON];
    struct random random = random_stream(3, 0);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        own[i] = random_normal(&random), rival[i] = sqrt(3) * random_normal(&random);
    struct contest contest = {0};
    struct blend blend;
    contest_add(&contest, &(struct backtest){ORIGINS, HORIZON, .forecasts = own, .truths = truths},
                rival);
    contest_settle(&contest, &blend);
    assert_int_equal(HORIZON, blend.horizon);
    assert_close(0.25, blend.shares[0], 0.02);
    assert_close(sqrt(0.75), blend.error_ratios[0], 0.06);
}

/* A rival that is exact but for one origin in ten, where it has twice the error, has a
 * least-squares share of 0.8. */
static void rare_failures_do_not_dilute_a_rival(void **state) {
    (void)state;
    enum { ORIGINS = 20 };
    double truths[ORIGINS], own[ORIGINS] = {0}, rival[ORIGINS];
    for (size_t i = 0; i < ORIGINS; i++)
        truths[i] = 1, rival[i] = i % 10 ? 1 : -1;
    struct contest contest = {0};
    struct blend blend;
    contest_add(&contest, &(struct backtest){ORIGINS, 1, .forecasts = own, .truths = truths},
                rival);
    contest_settle(&contest, &blend);
    assert_close(1, blend.shares[0], 0);
}

static void backtests_stay_within_their_series(void **state) {
    (void)state;
    for (size_t n = 4; n < 3000; n++)
        for (size_t steps = 1; steps < 2000; steps *= 3) {
            struct backtest test = backtest_plan(n, steps);
            assert_in_range(test.first, max_size(3, n / 2), n - 1);
            assert_int_equal(n, backtest_origin(&test, test.origins - 1) + test.horizon);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(filters_give_the_normal_density),
                                       cmocka_unit_test(stepwise_finds_the_true_terms),
                                       cmocka_unit_test(shares_go_by_precision),
                                       cmocka_unit_test(rare_failures_do_not_dilute_a_rival),
                                       cmocka_unit_test(backtests_stay_within_their_series)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
