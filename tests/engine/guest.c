/* The engine as a guest: among the host's threads, across a fork, and leaving its settings be. */
#include "support.h"

#include <fenv.h>
#include <locale.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ENGINE_THREADS = 2 };
enum { HOST_THREADS = 8, ROWS = 200, MANY_ROWS = 200000 };

static radial_context *context;
static radial_dataset *data, *large;
static radial_rbf *shared_net;

struct outcome {
    bool ok;
    double density[ROWS], own[ROWS], shared[ROWS], row, large_mean;
};

static radial_status fit_network(radial_context *ctx, radial_rbf **net) {
    radial_rbf_options options = radial_rbf_defaults();
    options.max_units = 6;
    options.fit.iterations = 10;
    return radial_rbf_fit(ctx, data, &options, net);
}

/* Large enough to start the engine's workers. */
static radial_status fit_large(radial_context *ctx, size_t iterations, radial_callback on_step,
                               double *mean) {
    radial_mixture_options options = radial_mixture_defaults();
    options.method = "em";
    options.init_means = (radial_matrix){(const double[]){1, 0, -1, 0, 0, 1}, 3, 2};
    options.fit.iterations = iterations;
    options.fit.tolerance = 0;
    options.fit.on_step = on_step;
    radial_mixture *mix;
    radial_status status = radial_mixture_fit(ctx, large, &options, &mix);
    *mean = mix ? radial_mixture_get(mix).means[0] : NAN;
    radial_mixture_release(mix);
    return status;
}

static void *work(void *outcome) {
    struct outcome *out = outcome;
    radial_context *ctx = radial_context_new(NULL);
    radial_mixture *mix = NULL;
    radial_dataset *density = NULL;
    radial_rbf *net = NULL;
    out->ok = radial_set_threads(ctx, ENGINE_THREADS) == RADIAL_OK &&
              radial_mixture_fit(ctx, data, NULL, &mix) == RADIAL_OK &&
              radial_mixture_log_density(ctx, mix, data, &density) == RADIAL_OK &&
              fit_network(ctx, &net) == RADIAL_OK &&
              radial_rbf_predict_into(ctx, net, data, out->own) == RADIAL_OK &&
              radial_rbf_predict_into(ctx, shared_net, data, out->shared) == RADIAL_OK &&
              fit_large(ctx, 2, (radial_callback){0}, &out->large_mean) == RADIAL_OK;
    radial_context_free(ctx);
    if (out->ok)
        radial_column_numbers(density, 0, 0, ROWS, out->density);
    radial_rbf_predict_row(shared_net, (const double[]){0.3, 0.4}, &out->row);
    radial_dataset_release(density);
    radial_mixture_release(mix);
    radial_rbf_release(net);
    return NULL;
}

static void eight_threads_give_the_bits_of_one(void **state) {
    (void)state;
    static struct outcome alone, together[HOST_THREADS];
    pthread_t threads[HOST_THREADS];
    work(&alone);
    assert_true(alone.ok);
    for (int i = 0; i < HOST_THREADS; i++)
        assert_int_equal(0, pthread_create(&threads[i], NULL, work, &together[i]));
    for (int i = 0; i < HOST_THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < HOST_THREADS; i++)
        assert_memory_equal(&alone, &together[i], sizeof alone);
}

static atomic_bool fit_is_running;

static radial_verdict announce(void *user, const radial_step *step) {
    (void)user, (void)step;
    fit_is_running = true;
    return RADIAL_CONTINUE;
}

static void *cancel_once_running(void *ctx) {
    while (!fit_is_running)
        usleep(100);
    radial_cancel(ctx);
    return NULL;
}

static void another_thread_cancels_a_fit(void **state) {
    (void)state;
    size_t before = radial_memory_used(context);
    double mean;
    pthread_t thread;
    assert_int_equal(0, pthread_create(&thread, NULL, cancel_once_running, context));
    assert_int_equal(RADIAL_CANCELLED,
                     fit_large(context, 1000000000, (radial_callback){announce}, &mean));
    pthread_join(thread, NULL);
    assert_int_equal(before, radial_memory_used(context));
    radial_resume(context);
    assert_ok(context, fit_large(context, 1, (radial_callback){0}, &mean));
}

struct heard {
    size_t early_calls, iteration, ends;
};

static radial_verdict hear(void *user, const radial_step *step) {
    struct heard *heard = user;
    heard->early_calls += step && step->iteration == 0;
    heard->iteration = step ? step->iteration : heard->iteration;
    heard->ends += !step;
    return RADIAL_ABORT;
}

static void progress_is_heard_before_the_first_step(void **state) {
    (void)state;
    struct heard heard = {0};
    radial_mixture_options options = radial_mixture_defaults();
    options.method = "kmeans";
    options.k = 3;
    radial_mixture *mix;
    radial_set_progress(context, (radial_callback){hear, &heard});
    assert_ok(context, radial_mixture_fit(context, data, &options, &mix));
    radial_set_progress(context, (radial_callback){0});
    assert_true(heard.early_calls > 0 && heard.ends == 1);
    assert_int_equal(radial_value_get(radial_mixture_report(mix), "iterations")->number,
                     heard.iteration);
    radial_mixture_release(mix);
}

#ifndef __SANITIZE_THREAD__ /* which sees no OpenMP barrier, and allows a child no threads */
static int own_value;
#pragma omp threadprivate(own_value)

/* Sets the value on each of two of the host's OpenMP threads, and returns the sum of the old ones.
 */
static int exchange_own_values(int value) {
    int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
    {
        sum += own_value;
        own_value = value;
    }
    return sum;
}

static void a_fork_leaves_the_hosts_openmp_threads_be(void **state) {
    (void)state;
    double mean;
    assert_ok(context, fit_large(context, 2, (radial_callback){0}, &mean));
    exchange_own_values(7);
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
    assert_int_equal(14, exchange_own_values(0));
}

static void a_forked_child_can_fit(void **state) {
    (void)state;
    if (getenv("RADIAL_EMULATED")) /* qemu 7 aborts when a forked child starts a thread */
        skip();
    double mean, again;
    assert_ok(context, fit_large(context, 2, (radial_callback){0}, &mean));
    pid_t child = fork();
    alarm(child == 0 ? 30 : 0);
    bool same = fit_large(context, 2, (radial_callback){0}, &again) == RADIAL_OK && again == mean;
    if (child == 0)
        _exit(!same);
    int status;
    assert_int_equal(child, waitpid(child, &status, 0));
    assert_int_equal(0, status);
    assert_true(same);
}
#endif

struct settings {
    void (*handlers[SIGSYS])(int);
    sigset_t blocked;
    locale_t thread_locale;
    char locale[64];
    int rounding, omp_threads, omp_dynamic;
    bool keeps_subnormals;
};

static void read_settings(struct settings *settings) {
    memset(settings, 0, sizeof *settings);
    for (int number = 1; number < SIGSYS; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        settings->handlers[number] = action.sa_handler;
    }
    pthread_sigmask(SIG_BLOCK, NULL, &settings->blocked);
    settings->thread_locale = uselocale(NULL);
    snprintf(settings->locale, sizeof settings->locale, "%s", setlocale(LC_ALL, NULL));
    settings->rounding = fegetround();
    settings->omp_threads = omp_get_max_threads();
    settings->omp_dynamic = omp_get_dynamic();
    volatile double tiny = 1e-308;
    settings->keeps_subnormals = tiny / 16 > 0;
}

static bool use_files(void) {
    char path[] = "/tmp/radial-XXXXXX";
    radial_dataset *table = NULL;
    radial_mixture *mix;
    radial_rbf *net = NULL;
    close(mkstemp(path));
    bool ok = radial_write(context, data, path) == RADIAL_OK &&
              radial_read(context, path, NULL, &table) == RADIAL_OK &&
              radial_load(context, path, &mix, &net) == RADIAL_INVALID &&
              radial_rbf_save(context, shared_net, path) == RADIAL_OK &&
              radial_load(context, path, &mix, &net) == RADIAL_OK;
    remove(path);
    radial_dataset_release(table);
    radial_rbf_release(net);
    return ok;
}

static void it_prints_nothing_and_changes_no_setting(void **state) {
    (void)state;
    static struct outcome outcome;
    struct settings before, after;
    setlocale(LC_ALL, "C.UTF-8");
    omp_set_num_threads(5);
    read_settings(&before);

    FILE *printed = tmpfile();
    int output = dup(STDOUT_FILENO), errors = dup(STDERR_FILENO);
    fflush(NULL);
    dup2(fileno(printed), STDOUT_FILENO);
    dup2(fileno(printed), STDERR_FILENO);
    work(&outcome);
    bool files_ok = use_files();
    fflush(NULL);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);

    read_settings(&after);
    assert_true(outcome.ok && files_ok);
    assert_memory_equal(&before, &after, sizeof before);
    assert_int_equal(0, lseek(fileno(printed), 0, SEEK_END));
    fclose(printed);
}

static void wrapped_rows_are_not_copied(void **state) {
    (void)state;
    static double rows[MANY_ROWS][2], predicted[MANY_ROWS];
    radial_context *ctx = radial_context_new(NULL);
    radial_set_threads(ctx, ENGINE_THREADS);
    radial_set_memory_limit(ctx, sizeof predicted / 4);
    radial_dataset *wrapped;
    assert_ok(
        ctx, radial_dataset_wrap_matrix(ctx, (radial_matrix){*rows, MANY_ROWS, 2}, NULL, &wrapped));
    assert_ok(ctx, radial_rbf_predict_into(ctx, shared_net, wrapped, predicted));
    double expected;
    radial_rbf_predict_row(shared_net, rows[0], &expected);
    assert_close(expected, predicted[MANY_ROWS - 1], 1e-12);
    radial_dataset_release(wrapped);
    radial_context_free(ctx);
}

static double last_mean(radial_dataset *table) {
    radial_mixture_options options = radial_mixture_defaults();
    options.method = "kmeans";
    options.k = 1;
    radial_mixture *mix;
    assert_ok(context, radial_mixture_fit(context, table, &options, &mix));
    radial_mixture_parameters p = radial_mixture_get(mix);
    double mean = p.means[p.inputs - 1];
    radial_mixture_release(mix);
    radial_dataset_release(table);
    return mean;
}

/* The arrays have no slack, so that a sanitizer sees any reading past them. */
static void row_major_arrays_of_any_width_are_read_in_place(void **state) {
    (void)state;
    enum { WIDEST = 11, LENGTH = 272 };
    for (size_t d = 1; d <= WIDEST; d++) {
        double *doubles = malloc(LENGTH * d * sizeof *doubles), expected = 0;
        float *floats = malloc(LENGTH * d * sizeof *floats);
        radial_column columns[WIDEST];
        for (size_t i = 0; i < LENGTH * d; i++) {
            doubles[i] = floats[i] = sinf((float)i);
            expected += i % d == d - 1 ? doubles[i] / LENGTH : 0;
        }
        for (size_t a = 0; a < d; a++)
            columns[a] =
                (radial_column){NULL, RADIAL_FLOAT32, floats + a, (ptrdiff_t)(d * sizeof *floats)};
        radial_dataset *table;
        assert_ok(context, radial_dataset_wrap(context, LENGTH, columns, d, &table));
        assert_close(expected, last_mean(table), 1e-12);
        assert_ok(context, radial_dataset_wrap_matrix(context, (radial_matrix){doubles, LENGTH, d},
                                                      NULL, &table));
        assert_close(expected, last_mean(table), 1e-12);
        free(doubles);
        free(floats);
    }
}

static int set_up(void **state) {
    (void)state;
    context = radial_context_new(NULL);
    radial_set_threads(context, ENGINE_THREADS);
    radial_blob_options options = radial_blob_defaults();
    options.n = ROWS;
    assert_ok(context, radial_noisy_xor(context, &options, &data));
    options.n = MANY_ROWS;
    assert_ok(context, radial_noisy_xor(context, &options, &large));
    assert_ok(context, fit_network(context, &shared_net));
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_threads_give_the_bits_of_one),
        cmocka_unit_test(another_thread_cancels_a_fit),
        cmocka_unit_test(progress_is_heard_before_the_first_step),
#ifndef __SANITIZE_THREAD__
        cmocka_unit_test(a_forked_child_can_fit),
        cmocka_unit_test(a_fork_leaves_the_hosts_openmp_threads_be),
#endif
        cmocka_unit_test(it_prints_nothing_and_changes_no_setting),
        cmocka_unit_test(wrapped_rows_are_not_copied),
        cmocka_unit_test(row_major_arrays_of_any_width_are_read_in_place)};
    return cmocka_run_group_tests(tests, set_up, NULL);
}
