/* What only C can see of a finished model: its memory, and its use from several threads. */
#include "support.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { UNITS = 3000, ROWS = 30000, THREADS = 4, GAPPY_ROWS = 64 };

static double cells[2 * ROWS], widths[2 * UNITS], results[2 * ROWS];

static radial_rbf *large_network(radial_context *ctx) {
    for (size_t i = 0; i < 2 * ROWS; i++) {
        cells[i] = sin((double)i);
        widths[i % (2 * UNITS)] = 1;
    }
    radial_rbf *net = NULL;
    radial_rbf_parameters parameters = {UNITS,           2, 1, .centers = cells, .widths = widths,
                                        .weights = cells};
    assert_ok(ctx, radial_rbf_new(ctx, &parameters, &net));
    return net;
}

typedef radial_status query(radial_context *, const radial_rbf *, const radial_dataset *, double *);

/* The least room, in powers of two, in which a call on that many rows succeeds. */
static size_t scratch_needed(radial_context *ctx, query *ask, const radial_rbf *net, size_t rows) {
    radial_dataset *data = NULL;
    assert_ok(ctx, radial_dataset_wrap_matrix(ctx, (radial_matrix){cells, rows, 2}, NULL, &data));
    size_t room = 512;
    do
        radial_set_memory_limit(ctx, radial_memory_used(ctx) + (room *= 2));
    while (ask(ctx, net, data, results) == RADIAL_NO_MEMORY);
    radial_set_memory_limit(ctx, SIZE_MAX);
    radial_dataset_release(data);
    return room;
}

static void scratch_does_not_grow_with_the_rows(void **state) {
    (void)state;
    radial_context *ctx = radial_context_new(NULL);
    radial_set_threads(ctx, 1);
    radial_rbf *net = large_network(ctx);
    query *const queries[] = {radial_rbf_predict_into, radial_rbf_gradient};
    for (size_t i = 0; i < 2; i++) {
        size_t needed = scratch_needed(ctx, queries[i], net, 256);
        assert_in_range(needed, 1, 1 << 20);
        assert_int_equal(needed, scratch_needed(ctx, queries[i], net, ROWS));
    }
    radial_rbf_release(net);
    radial_context_free(ctx);
}

static void loading_respects_the_limits(void **state) {
    (void)state;
    char path[] = "/tmp/radial-XXXXXX";
    close(mkstemp(path));
    radial_context *ctx = radial_context_new(NULL);
    radial_mixture *mix = NULL;
    radial_rbf *net = large_network(ctx);
    assert_ok(ctx, radial_rbf_save(ctx, net, path));
    radial_rbf_release(net);
    radial_set_memory_limit(ctx, 300000);
    assert_int_equal(RADIAL_NO_MEMORY, radial_load(ctx, path, &mix, &net));
    assert_int_equal(0, truncate(path, 4000000001));
    assert_int_equal(RADIAL_INVALID, radial_load(ctx, path, &mix, &net));
    assert_true(!mix && !net && radial_memory_used(ctx) == 0);
    unlink(path);
    radial_context_free(ctx);
}

struct asker {
    const radial_mixture *mix;
    const radial_dataset *data;
    double tails[GAPPY_ROWS];
    size_t left_behind;
};

static void *ask_for_tails(void *argument) {
    struct asker *asker = argument;
    radial_context *ctx = radial_context_new(NULL);
    radial_dataset *tails = NULL;
    if (radial_mixture_tail_probability(ctx, asker->mix, asker->data, &tails) == RADIAL_OK)
        radial_column_numbers(tails, 0, 0, GAPPY_ROWS, asker->tails);
    radial_dataset_release(tails);
    asker->left_behind = radial_memory_used(ctx);
    radial_context_free(ctx);
    return NULL;
}

static void threads_share_what_a_mixture_keeps(void **state) {
    (void)state;
    double rows[3 * GAPPY_ROWS];
    for (size_t i = 0; i < 3 * GAPPY_ROWS; i++)
        rows[i] = i / 3 >> i % 3 & 1 ? NAN : sin((double)i);
    radial_context *ctx = radial_context_new(NULL);
    radial_mixture *mix = NULL;
    radial_dataset *data = NULL;
    radial_mixture_parameters parameters = {2,
                                            3,
                                            .means = (double[]){0, 0, 0, 1, 1, 1},
                                            .covariances = (double[]){1, 2, 3},
                                            .shared = true,
                                            .diagonal = true};
    assert_ok(ctx, radial_mixture_new(ctx, &parameters, &mix));
    assert_ok(ctx,
              radial_dataset_wrap_matrix(ctx, (radial_matrix){rows, GAPPY_ROWS, 3}, NULL, &data));
    pthread_t threads[THREADS];
    struct asker askers[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        askers[i] = (struct asker){mix, data};
        pthread_create(&threads[i], NULL, ask_for_tails, &askers[i]);
    }
    struct asker later = {mix, data};
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ask_for_tails(&later);
    assert_true(later.tails[0] > 0);
    for (size_t i = 0; i < THREADS; i++) {
        assert_memory_equal(later.tails, askers[i].tails, sizeof later.tails);
        assert_int_equal(0, askers[i].left_behind);
    }
    radial_mixture_release(mix);
    radial_dataset_release(data);
    assert_int_equal(0, radial_memory_used(ctx));
    radial_context_free(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(scratch_does_not_grow_with_the_rows),
                                       cmocka_unit_test(loading_respects_the_limits),
                                       cmocka_unit_test(threads_share_what_a_mixture_keeps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
