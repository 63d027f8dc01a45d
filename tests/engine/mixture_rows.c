/* Mixtures with groups and text from C: single rows, and running out of memory. */
#include "support.h"

#include "core/random.h"

#include <stdlib.h>

enum { ROWS = 200, K = 5, D = 4, CLUSTERS = 3 };

static const char *const LEVELS[] = {"red", "green", "blue", NULL};
static double numbers[ROWS][D];
static const char *texts[ROWS][3];
static size_t allocations, allowed = SIZE_MAX, held;

static void *allocate(void *user, size_t size) {
    (void)user;
    if (allocations++ >= allowed)
        return NULL;
    held++;
    return malloc(size);
}

static void release(void *user, void *block) {
    (void)user;
    held--;
    free(block);
}

static radial_dataset *make_rows(radial_context *ctx) {
    static const char *const names[] = {"x1", "x2", "x3", "x4", "colour", "second", "third"};
    struct random random = random_stream(1, 0);
    radial_column columns[D + 3];
    for (size_t t = 0; t < ROWS; t++) {
        for (size_t a = 0; a < D; a++)
            numbers[t][a] = random_uniform(&random) < 0.2 ? NAN : 2 * random_normal(&random);
        for (size_t c = 0; c < 3; c++)
            texts[t][c] = LEVELS[random_uniform(&random) < 0.8 ? t % 2 : random_below(&random, 4)];
    }
    for (size_t a = 0; a < D + 3; a++)
        columns[a] =
            a < D ? (radial_column){names[a], RADIAL_FLOAT64, &numbers[0][a], sizeof *numbers}
                  : (radial_column){names[a], RADIAL_TEXT, &texts[0][a - D], sizeof *texts};
    radial_dataset *data;
    assert_ok(ctx, radial_dataset_wrap(ctx, ROWS, columns, D + 3, &data));
    return data;
}

/* The last input is alike in every component. */
static radial_mixture *make_mixture(radial_context *ctx, bool diagonal, bool shared) {
    static const size_t clusters[K] = {1, 2, 2, 3, 0};
    struct random random = random_stream(2, 0);
    double means[K][D] = {{0}}, variances[K][D], covariances[K][D][D] = {{{0}}}, shares[K][2];
    for (size_t j = 0; j < K; j++) {
        for (size_t a = 0; a < D; a++) {
            means[j][a] = a + 1 < D ? random_normal(&random) : 1;
            covariances[j][a][a] = variances[j][a] = a + 1 < D ? 1 + random_uniform(&random) : 3;
            for (size_t b = 0; b < a && a + 1 < D; b++)
                covariances[j][a][b] = covariances[j][b][a] = random_uniform(&random) - 0.5;
        }
        shares[j][0] = random_uniform(&random);
        shares[j][1] = 1 - shares[j][0];
    }
    radial_category colour = {"colour", 2, LEVELS, *shares, 0.1};
    radial_mixture_parameters p = {K,
                                   D,
                                   .means = *means,
                                   .covariances = diagonal ? *variances : **covariances,
                                   shared,
                                   diagonal,
                                   .clusters = clusters,
                                   1,
                                   &colour};
    radial_mixture *mix;
    assert_ok(ctx, radial_mixture_new(ctx, &p, &mix));
    return mix;
}

static double cell(const radial_dataset *data, size_t column, size_t row) {
    double value;
    radial_column_numbers(data, column, row, 1, &value);
    return value;
}

static void single_rows_match_the_batch_and_allocate_nothing(void **state) {
    (void)state;
    radial_context *ctx = radial_context_new(&(radial_allocator){allocate, release});
    radial_dataset *data = make_rows(ctx);
    numbers[7][0] = -1e17;
    for (int shape = 0; shape < 4; shape++) {
        radial_mixture *mix = make_mixture(ctx, shape & 1, shape & 2);
        radial_dataset *clusters, *posteriors, *densities;
        assert_ok(ctx, radial_mixture_assign(ctx, mix, data, &clusters));
        assert_ok(ctx, radial_mixture_posterior(ctx, mix, data, &posteriors));
        assert_ok(ctx, radial_mixture_log_density(ctx, mix, data, &densities));
        size_t before = allocations;
        for (size_t t = 0; t < ROWS; t++) {
            double p[CLUSTERS];
            assert_int_equal(cell(clusters, 0, t),
                             radial_mixture_assign_row(mix, numbers[t], texts[t]));
            assert_close(cell(densities, 0, t),
                         radial_mixture_posterior_row(mix, numbers[t], texts[t], p), 1e-11);
            for (size_t j = 0; j < CLUSTERS; j++)
                assert_close(cell(posteriors, j, t), p[j], 1e-11);
        }
        assert_int_equal(before, allocations);
        radial_dataset_release(clusters);
        radial_dataset_release(posteriors);
        radial_dataset_release(densities);
        radial_mixture_release(mix);
    }
    radial_dataset_release(data);
    radial_context_free(ctx);
}

static radial_status fit_and_ask(radial_context *ctx, const radial_dataset *data) {
    radial_status (*const queries[])(radial_context *, const radial_mixture *,
                                     const radial_dataset *, radial_dataset **) = {
        radial_mixture_anomaly, radial_mixture_blame, radial_mixture_impute};
    radial_mixture *mix;
    radial_dataset *answer = NULL;
    radial_status status = radial_mixture_fit(ctx, data, NULL, &mix);
    for (size_t i = 0; i < 4 && !status; i++) {
        status = i < 3 ? queries[i](ctx, mix, data, &answer)
                       : radial_mixture_sample(ctx, mix, 5, 1, &answer);
        radial_dataset_release(answer);
    }
    if (!status)
        assert_int_equal(2, radial_mixture_get(mix).k);
    radial_mixture_release(mix);
    return status;
}

/* RADIAL_EVERY_ALLOCATION=1 fails each in turn, in place of a hundred of them. */
static void a_fit_with_text_survives_failing_allocations(void **state) {
    (void)state;
    radial_context *ctx = radial_context_new(&(radial_allocator){allocate, release});
    radial_dataset *data = make_rows(ctx);
    allocations = 0;
    assert_ok(ctx, fit_and_ask(ctx, data));
    size_t needed = allocations, before = held;
    size_t step = getenv("RADIAL_EVERY_ALLOCATION") ? 1 : needed / 100 + 1;
    for (size_t limit = 0; limit < needed; limit += step) {
        allocations = 0;
        allowed = limit;
        assert_int_equal(RADIAL_NO_MEMORY, fit_and_ask(ctx, data));
        assert_int_equal(before, held);
    }
    allowed = SIZE_MAX;
    radial_dataset_release(data);
    radial_context_free(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_rows_match_the_batch_and_allocate_nothing),
        cmocka_unit_test(a_fit_with_text_survives_failing_allocations)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
