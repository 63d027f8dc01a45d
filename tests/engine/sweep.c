/* The sweep visits each row once, and its sums do not depend on who did the work. */
#include "support.h"

#include "core/random.h"
#include "data/sweep.h"

#include <pthread.h>
#include <string.h>

enum { ROWS = 70001, COLUMNS = 9, SUMS = COLUMNS + 1, MOST_RANKS = 5 };

static double cells[ROWS * COLUMNS];

static void add_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    (void)job;
    (void)work;
    for (size_t a = 0; a < SUMS; a++) /* the weights follow the inputs */
        for (size_t t = 0; t < tile->padded; t++)
            sums[a] += tile->x[a * TILE_STRIDE + t];
}

static radial_status add_columns(radial_context *ctx, size_t rows, double *sums) {
    struct view view;
    radial_dataset *data = NULL;
    TRY(radial_dataset_wrap_matrix(ctx, (radial_matrix){cells, rows, COLUMNS}, NULL, &data));
    pool_defer(ctx, &ctx->scratch, object_release, data);
    TRY(view_new(ctx, rows, COLUMNS, 0, &view));
    for (size_t a = 0; a < COLUMNS; a++)
        view.features[a] = plain_feature(&data->columns[a]);
    return sweep(ctx, &(struct sweep){&view, add_tile, .sum_count = SUMS, .cost = 2000}, sums);
}

/* Ranks as threads, with an all-reduce through shared memory. */
static struct {
    pthread_barrier_t barrier;
    const double *offers[MOST_RANKS];
    size_t count;
} meeting;

struct rank {
    size_t index, threads, rows, reductions;
    double sums[SUMS];
    radial_status status;
};

static void all_reduce(void *user, double *values, size_t count) {
    static _Thread_local double total[1 << 12];
    struct rank *rank = user;
    rank->reductions += count > 1; /* single numbers compare the ranks' arithmetic */
    meeting.offers[rank->index] = values;
    pthread_barrier_wait(&meeting.barrier);
    memset(total, 0, sizeof total);
    for (size_t other = 0; other < meeting.count; other++)
        for (size_t i = 0; i < count; i++)
            total[i] += meeting.offers[other][i];
    pthread_barrier_wait(&meeting.barrier);
    memcpy(values, total, count * sizeof *values);
}

static void *run_rank(void *user) {
    struct rank *rank = user;
    radial_context *ctx = radial_context_new(NULL);
    radial_set_threads(ctx, rank->threads);
    radial_set_ranks(ctx, (radial_ranks){rank->index, meeting.count, all_reduce, rank});
    rank->status = CALL(ctx, add_columns(ctx, rank->rows, rank->sums));
    radial_context_free(ctx);
    return NULL;
}

static void run(size_t count, size_t threads, size_t rows, struct rank *ranks) {
    pthread_t ids[MOST_RANKS];
    meeting.count = count;
    pthread_barrier_init(&meeting.barrier, NULL, (unsigned)count);
    for (size_t i = 0; i < count; i++) {
        ranks[i] = (struct rank){i, threads, rows};
        pthread_create(&ids[i], NULL, run_rank, &ranks[i]);
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(ids[i], NULL);
    pthread_barrier_destroy(&meeting.barrier);
}

static void visits_each_row_once(void **state) {
    (void)state;
    const size_t counts[] = {0, 1, 31, 256, 257, 1000, ROWS};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        struct rank only;
        run(1, 2, counts[i], &only);
        assert_true(only.sums[COLUMNS] == (double)counts[i]);
        for (size_t a = 0; a < COLUMNS; a++) {
            long double sum = 0;
            for (size_t t = 0; t < counts[i]; t++)
                sum += cells[t * COLUMNS + a];
            assert_close((double)sum, only.sums[a], 1e-12);
        }
    }
}

static void threads_and_ranks_change_no_bit(void **state) {
    (void)state;
    struct rank first;
    struct rank ranks[MOST_RANKS];
    run(1, 1, ROWS, &first);
    for (size_t count = 1; count <= MOST_RANKS; count++)
        for (size_t threads = 1; threads <= 7; threads += 3) {
            run(count, threads, ROWS, ranks);
            for (size_t i = 0; i < count; i++) {
                assert_int_equal(count > 1, ranks[i].reductions);
                assert_memory_equal(first.sums, ranks[i].sums, sizeof first.sums);
            }
        }
}

static void an_infinite_cell_fails_every_rank(void **state) {
    (void)state;
    struct rank ranks[3];
    cells[(ROWS - 2) * COLUMNS + 3] = -INFINITY;
    run(3, 2, ROWS, ranks);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(RADIAL_INVALID, ranks[i].status);
    radial_context *ctx = radial_context_new(NULL);
    CALL(ctx, add_columns(ctx, ROWS, ranks->sums));
    assert_string_equal("row 70000, column 'x4': the value is infinite", radial_message(ctx));
    radial_context_free(ctx);
}

int main(void) {
    struct random random = random_stream(1, 0);
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        cells[i] = random_normal(&random);
    const struct CMUnitTest tests[] = {cmocka_unit_test(visits_each_row_once),
                                       cmocka_unit_test(threads_and_ranks_change_no_bit),
                                       cmocka_unit_test(an_infinite_cell_fails_every_rank)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
