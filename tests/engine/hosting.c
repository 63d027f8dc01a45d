/* What a host uses that cannot see a struct or a file, and the cores that it is allowed. */
#include "support.h"

#include "core/cores.h"
#include "core/hash_table.h"
#include "core/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static radial_context *ctx;
static radial_dataset *data;

static char *saved(const radial_mixture *mix, size_t *size) {
    assert_ok(ctx, radial_mixture_to_memory(ctx, mix, NULL, 0, size));
    char *bytes = malloc(*size);
    assert_int_equal(RADIAL_INVALID, radial_mixture_to_memory(ctx, mix, bytes, *size - 1, size));
    assert_ok(ctx, radial_mixture_to_memory(ctx, mix, bytes, *size, size));
    return bytes;
}

static void assert_same_model(radial_mixture *a, radial_mixture *b) {
    size_t a_size, b_size;
    char *a_bytes = saved(a, &a_size), *b_bytes = saved(b, &b_size);
    assert_int_equal(a_size, b_size);
    assert_memory_equal(a_bytes, b_bytes, a_size);
    free(a_bytes);
    free(b_bytes);
    radial_mixture_release(a);
    radial_mixture_release(b);
}

static void options_by_name_equal_the_struct(void **state) {
    (void)state;
    double means[] = {0, 0, 1, 1};
    char method[] = "em";
    radial_mixture_options fields = radial_mixture_defaults();
    fields.method = method;
    fields.init_means = (radial_matrix){means, 2, 2};
    fields.fit.iterations = 3;
    fields.fit.scale = 0;
    radial_mixture *expected, *mix;
    assert_ok(ctx, radial_mixture_fit(ctx, data, &fields, &expected));

    void *options;
    assert_ok(ctx, radial_options_new(ctx, "mixture", &options));
    assert_ok(ctx, radial_options_set_text(ctx, options, "method", method));
    assert_ok(ctx, radial_options_set_matrix(ctx, options, "init", means, 2, 2));
    assert_ok(ctx, radial_options_set_number(ctx, options, "iterations", 3));
    assert_ok(ctx, radial_options_set_number(ctx, options, "scale", 0));
    method[0] = 'x';
    means[0] = NAN;
    assert_ok(ctx, radial_mixture_fit(ctx, data, options, &mix));
    assert_same_model(expected, mix);
    radial_options_release(options);
}

static void assert_refused(radial_status status, const char *code, const char *subject) {
    assert_int_equal(RADIAL_INVALID, status);
    assert_string_equal(code, radial_error_code(ctx));
    assert_string_equal(subject, radial_error_subject(ctx));
}

static void a_bad_option_has_a_code_and_a_subject(void **state) {
    (void)state;
    void *options;
    assert_refused(radial_options_new(ctx, "tree", &options), "unknown_name", "tree");
    assert_null(options);
    assert_ok(ctx, radial_options_new(ctx, "rbf", &options));
    assert_refused(radial_options_set_number(ctx, options, "unit", 3), "unknown_name", "unit");
    assert_refused(radial_options_set_text(ctx, options, "units", "3"), "option", "units");
    const double counts[] = {0, 2.5, 1e300, NAN};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_refused(radial_options_set_number(ctx, options, "units", counts[i]), "option",
                       "units");
    radial_options_release(options);
}

static void a_model_passes_through_memory(void **state) {
    (void)state;
    enum { K = 3000 }; /* more than the printer's buffer holds */
    static double means[K];
    for (size_t j = 0; j < K; j++)
        means[j] = sqrt((double)j);
    radial_mixture_parameters p = {K, 1, .means = means, .covariances = means + 2, .shared = true};
    radial_mixture *mix, *loaded;
    radial_rbf *net;
    size_t size;
    assert_ok(ctx, radial_mixture_new(ctx, &p, &mix));
    char *bytes = saved(mix, &size);
    assert_int_equal(RADIAL_INVALID, radial_from_memory(ctx, bytes, size / 2, &loaded, &net));
    assert_ok(ctx, radial_from_memory(ctx, bytes, size, &loaded, &net));
    assert_memory_equal(means, radial_mixture_get(loaded).means, sizeof means);
    assert_same_model(mix, loaded);
    assert_string_equal(RADIAL_VERSION, radial_version());
    free(bytes);
}

static double quota_after(const char *folder, const char *commands) {
    char line[512];
    snprintf(line, sizeof line, "cd %s && %s", folder, commands);
    assert_int_equal(0, system(line));
    snprintf(line, sizeof line, "%s/cgroup", folder);
    return cgroup_quota(line, folder);
}

static void the_least_quota_above_a_process_counts(void **state) {
    (void)state;
    char folder[] = "/tmp/radial-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_true(isinf(
        quota_after(folder, "mkdir -p a/b; echo 0::/a/b >cgroup; echo max 100000 >a/b/cpu.max")));
    assert_close(6, quota_after(folder, "echo 600000 100000 >a/b/cpu.max"), 0);
    assert_close(2.5, quota_after(folder, "echo 125000 50000 >a/cpu.max"), 0);
    assert_close(1.5,
                 quota_after(folder,
                             "echo 4:cpu,cpuacct:/unseen >>cgroup; mkdir cpu,cpuacct; cd cpu,*; "
                             "echo 150000 >cpu.cfs_quota_us; echo 100000 >cpu.cfs_period_us"),
                 0);
    assert_true(isinf(quota_after(folder, "rm -r \"$PWD\"")));
}

static void a_tally_tells_apart_hashes_that_share_a_slot(void **state) {
    (void)state;
    struct hash_tally tally;
    call_begin(ctx);
    assert_ok(ctx, hash_tally_new(ctx, 100, &tally));
    for (uint64_t i = 0; i < 300; i++)
        assert_int_equal(i % 100,
                         hash_tally_add(&tally, i % 2 ? scramble(i % 100) : i % 100 << 32));
    assert_true(tally.distinct == 100 && tally.counts[0] == 3 && tally.counts[99] == 3);
    call_end(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_by_name_equal_the_struct),
        cmocka_unit_test(a_bad_option_has_a_code_and_a_subject),
        cmocka_unit_test(a_model_passes_through_memory),
        cmocka_unit_test(the_least_quota_above_a_process_counts),
        cmocka_unit_test(a_tally_tells_apart_hashes_that_share_a_slot)};
    ctx = radial_context_new(NULL);
    radial_noisy_xor(ctx, NULL, &data);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    radial_dataset_release(data);
    radial_context_free(ctx);
    return failures;
}
