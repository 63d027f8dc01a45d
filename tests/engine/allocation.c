/* Fails each allocation in turn, in every call that makes something: an error, and no leak. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The time goes as the square of the allocations, so the slow build skips more as a fit goes on. */
#ifdef __SANITIZE_ADDRESS__
#define THINNING 100
#else
#define THINNING SIZE_MAX
#endif

struct ration {
    size_t asked, refused; /* the request with that number, counted from 1, fails */
    long live;
};

static void *allocate(void *user, size_t size) {
    struct ration *ration = user;
    if (++ration->asked == ration->refused)
        return NULL;
    ration->live++;
    return malloc(size);
}

static void release(void *user, void *block) {
    ((struct ration *)user)->live--;
    free(block);
}

/* Made once, by a context of their own. */
static struct {
    radial_context *ctx;
    radial_dataset *data, *mixed, *series, *lagged;
    radial_mixture *mix;
    radial_rbf *net, *classifier, *forecaster;
} given;

struct made {
    radial_dataset *data, *other;
    radial_mixture *mix;
    radial_rbf *net;
};

typedef radial_status task(radial_context *ctx, const void *what, struct made *out);

static bool survives(task *run, const void *what, size_t refused) {
    struct ration ration = {.refused = refused};
    radial_context *ctx = radial_context_new(&(radial_allocator){allocate, release, &ration});
    if (ctx) {
        struct made out = {0};
        radial_status status = run(ctx, what, &out);
        if (ration.asked < refused) {
            assert_ok(ctx, status);
        } else {
            assert_int_equal(RADIAL_NO_MEMORY, status);
            assert_non_null(strstr(radial_message(ctx), "memory"));
            assert_true(!out.data && !out.other && !out.mix && !out.net);
        }
        radial_dataset_release(out.data);
        radial_dataset_release(out.other);
        radial_mixture_release(out.mix);
        radial_rbf_release(out.net);
        radial_context_free(ctx);
    }
    assert_int_equal(0, ration.live);
    return ration.asked < refused;
}

static void starve(task *run, const void *what) {
    size_t refused = 1;
    while (!survives(run, what, refused))
        refused += 1 + refused / THINNING;
    assert_true(refused > 3); /* the context takes two */
}

/* Text, a missing number and row weights, which take other paths than plain numbers do. */
static radial_status make_mixed(radial_context *ctx, radial_dataset **out) {
    static const double x[] = {1, 2, NAN, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    static const int8_t w[] = {1, 2, 1, 1, 3, 1, 1, 2, 1, 1, 1, 1};
    static const char *const shade[] = {"a", "b", "a", "b", "a", "a", "b", "b", "a", "b", "a", "b"};
    static const char *const size[] = {"s", "s", "s", "s", "s", "s", "l", "l", "l", "l", "l", "l"};
    const radial_column columns[] = {{"x", RADIAL_FLOAT64, x},
                                     {"w", RADIAL_INT8, w},
                                     {"shade", RADIAL_TEXT, shade},
                                     {"size", RADIAL_TEXT, size}};
    return radial_dataset_copy(ctx, COUNT(x), columns, COUNT(columns), out);
}

static const radial_roles mixed_roles = {(const char *const[]){"size", NULL}, NULL,
                                         (const char *const[]){"w", NULL}};
static const radial_lag_options two_lags = {
    .inputs = &(radial_lags){.lags = (const size_t[]){1, 0}, .count = 2}, .input_count = 1};
static const double points[] = {1, 0, -1, 0, 0, 1}, ones[] = {1, 1, 1, 1, 1, 1};
static const char *const first_input[] = {"x1", NULL};

static radial_status dataset_call(radial_context *ctx, const void *what, struct made *out) {
    radial_blob_options blobs = radial_blob_defaults();
    blobs.centers = (radial_matrix){points, 3, 2};
    switch (*(const int *)what) { /* clang-format off */
    case 0: return make_mixed(ctx, &out->data);
    case 1: return radial_dataset_wrap_matrix(ctx, blobs.centers, NULL, &out->data);
    case 2: return radial_mackey_glass(ctx, NULL, &out->data);
    case 3: return radial_noisy_xor(ctx, NULL, &out->data);
    case 4: return radial_blobs(ctx, &blobs, &out->data);
    case 5: return radial_dataset_with(ctx, given.mixed, mixed_roles, &out->data);
    case 6: return radial_dataset_slice(ctx, given.mixed, 1, 3, &out->data);
    case 7: return radial_dataset_rows(ctx, given.mixed, (size_t[]){3, 1}, 2, &out->data);
    case 8: return radial_dataset_shuffle(ctx, given.mixed, 1, &out->data);
    case 9: return radial_dataset_fold(ctx, given.mixed, 1, 3, &out->data, &out->other);
    case 10: return radial_dataset_add(ctx, given.mixed, "z", given.mixed, 2, &out->data);
    case 11: return radial_dataset_append(ctx, given.mixed, given.mixed, &out->data);
    case 12: return radial_dataset_lagged(ctx, given.series, &two_lags, &out->data);
    default: return radial_dataset_lagged(ctx, given.series, NULL, &out->data);
    } /* clang-format on */
}

/* A model builds its table of tails when first asked, so this takes a new one. */
static radial_status first_tail_probability(radial_context *ctx,
                                            const radial_mixture_parameters *parameters,
                                            struct made *out) {
    radial_mixture *mix;
    radial_status status = radial_mixture_new(ctx, parameters, &mix);
    if (status == RADIAL_OK)
        status = radial_mixture_tail_probability(ctx, mix, given.data, &out->data);
    radial_mixture_release(mix);
    return status;
}

static radial_status mixture_call(radial_context *ctx, const void *what, struct made *out) {
    const radial_mixture *mix = given.mix;
    radial_mixture_parameters parameters = radial_mixture_get(mix);
    radial_mixture_scores scores;
    double sums[3][4];
    switch (*(const int *)what) { /* clang-format off */
    case 0: return radial_mixture_new(ctx, &parameters, &out->mix);
    case 1: return radial_mixture_assign(ctx, mix, given.data, &out->data);
    case 2: return radial_mixture_posterior(ctx, mix, given.data, &out->data);
    case 3: return radial_mixture_log_density(ctx, mix, given.data, &out->data);
    case 4: return first_tail_probability(ctx, &parameters, out);
    case 5: return radial_mixture_impute(ctx, mix, given.data, &out->data);
    case 6: return radial_mixture_evaluate(ctx, mix, given.data, &scores);
    case 7: return radial_mixture_scatter(ctx, mix, given.data, sums[0], sums[1], sums[2]);
    case 8: return radial_mixture_sample(ctx, mix, 5, 1, &out->data);
    case 9: return radial_mixture_given(ctx, mix, first_input, ones, &out->mix);
    case 10: return radial_mixture_tail_probability(ctx, mix, given.data, &out->data);
    default: return radial_mixture_marginal(ctx, mix, first_input, &out->mix);
    } /* clang-format on */
}

static radial_status rbf_call(radial_context *ctx, const void *what, struct made *out) {
    radial_rbf_parameters parameters = radial_rbf_get(given.net);
    radial_rbf_scores scores;
    double values[256];
    switch (*(const int *)what) { /* clang-format off */
    case 0: return radial_rbf_new(ctx, &parameters, &out->net);
    case 1: return radial_rbf_predict(ctx, given.classifier, given.mixed, &out->data);
    case 2: return radial_rbf_predict_into(ctx, given.net, given.data, values);
    case 3: return radial_rbf_probabilities(ctx, given.classifier, given.mixed, &out->data);
    case 4: return radial_rbf_interval(ctx, given.net, given.data, 0.9, &out->data);
    case 5: return radial_rbf_gradient(ctx, given.net, given.data, values);
    case 6: return radial_rbf_forecast(ctx, given.forecaster, given.series, 3, NULL, &out->data);
    default: return radial_rbf_evaluate(ctx, given.classifier, given.mixed, &scores, values);
    } /* clang-format on */
}

/* Two dated series with an outside input, and then a saved network. */
static radial_status forecast_call(radial_context *ctx, const void *what, struct made *out) {
    static const char *const days[] = {"2020-01", "2020-02", "2020-04", "2020-05"};
    const char *dates[8], *keys[8];
    double values[8];
    for (size_t i = 0; i < 8; i++)
        dates[i] = days[i / 2], keys[i] = i % 2 ? "a" : "b", values[i] = (double)(i * i);
    radial_column columns[] = {{"date", RADIAL_TEXT, dates},
                               {"key", RADIAL_TEXT, keys},
                               {"y", RADIAL_FLOAT64, values},
                               {"x", RADIAL_FLOAT64, values}};
    radial_forecast_options options = radial_forecast_defaults();
    options.steps = 1;
    options.level = 0.9;
    options.model = *(const int *)what ? given.forecaster : NULL;
    options.inputs = options.model ? NULL : (const char *const[]){"x", NULL};
    radial_forecast *forecast = NULL;
    radial_dataset *data = NULL;
    radial_status status = radial_dataset_copy(ctx, 8, columns, COUNT(columns), &data);
    if (status == RADIAL_OK)
        status =
            radial_forecast_make(ctx, options.model ? given.series : data, &options, &forecast);
    out->data = forecast ? radial_dataset_retain(radial_forecast_rows(forecast)) : NULL;
    radial_forecast_release(forecast);
    radial_dataset_release(data);
    return status;
}

static radial_status evaluation_call(radial_context *ctx, const void *what, struct made *out) {
    const radial_rbf *net = given.classifier;
    const char *input = radial_column_name(given.mixed, 0);
    radial_fold_options folds = radial_fold_defaults();
    radial_explain_options few = {.rows = 2};
    radial_describe_options once = {.resamples = 1};
    radial_description *description = NULL;
    radial_importance importance[8];
    folds.groups = *(const int *)what == 1 ? input : NULL;
    folds.time = *(const int *)what == 2 ? "x1" : NULL;
    switch (*(const int *)what) { /* clang-format off */
    case 0:
    case 1: return radial_validation_fold(ctx, given.mixed, &folds, 1, &out->data, &out->other);
    case 2: return radial_validation_fold(ctx, given.data, &folds, 1, &out->data, &out->other);
    case 3: return radial_rbf_decide(ctx, net, given.mixed, (radial_decision){0, 0.2}, &out->data);
    case 4: return radial_rbf_thresholds(ctx, net, given.mixed, 0, &out->data);
    case 5: return radial_rbf_scorable(ctx, net, given.mixed, &out->data);
    case 6: return radial_rbf_importance(ctx, net, given.mixed, &few, importance);
    case 7: return radial_rbf_effect(ctx, net, given.mixed, input, &few, &out->data);
    } /* clang-format on */
    radial_status status = radial_mixture_describe(ctx, given.mix, given.data, &once, &description);
    radial_description_release(description);
    return status;
}

static radial_status copy_in_chunks(radial_context *ctx, const char *from, const char *to) {
    radial_reader *reader = NULL;
    radial_writer *writer = NULL;
    radial_dataset *chunk = NULL;
    radial_status status = radial_reader_open(ctx, from, NULL, &reader);
    status = status ? status : radial_writer_open(ctx, to, &writer);
    status = status ? status : radial_reader_next(ctx, reader, &chunk);
    status = status ? status : radial_writer_add(ctx, writer, chunk);
    status = status ? status : radial_writer_finish(ctx, writer);
    radial_dataset_release(chunk);
    radial_writer_release(writer);
    radial_reader_release(reader);
    return status;
}

/* A title, row names, a repeated name, a decimal comma, a marker and another encoding. */
static radial_status read_awkward(radial_context *ctx, const char *path, radial_dataset **out) {
    static const char text[] = "Title\n;a;a;b\n1;2,5;x;\n2;-9;y;\n";
    radial_read_options options = radial_read_defaults();
    options.encoding = "latin1";
    options.missing = (const char *[]){"-9", NULL};
    radial_status status = radial_write_bytes(ctx, path, text, strlen(text));
    return status ? status : radial_read(ctx, path, &options, out);
}

/* Too many numbers for the printer's own buffer. */
static radial_status save_large(radial_context *ctx, const char *path) {
    enum { K = 3000 };
    static const double means[K];
    radial_mixture_parameters parameters = {K, 1, .means = means, .covariances = ones,
                                            .shared = true};
    radial_mixture *mix;
    radial_status status = radial_mixture_new(ctx, &parameters, &mix);
    status = status ? status : radial_mixture_save(ctx, mix, path);
    radial_mixture_release(mix);
    return status;
}

/* Each reader follows the writer of its file. */
static radial_status file_call(radial_context *ctx, const void *what, struct made *out) {
    switch (*(const int *)what) { /* clang-format off */
    case 0: return radial_write(ctx, given.mixed, "a.csv");
    case 1: return radial_read(ctx, "a.csv", NULL, &out->data);
    case 2: return radial_write(ctx, given.data, "a.npy");
    case 3: return radial_read(ctx, "a.npy", NULL, &out->data);
    case 4: return radial_mixture_save(ctx, given.mix, "a.json");
    case 6: return radial_rbf_save(ctx, given.classifier, "a.json");
    case 8: return radial_mixture_export(ctx, given.mix, "a.c");
    case 9: return radial_rbf_export(ctx, given.classifier, "a.c");
    case 10: return copy_in_chunks(ctx, "a.csv", "a.csv");
    case 11: return copy_in_chunks(ctx, "a.npy", "a.npy");
    case 12: return save_large(ctx, "a.json");
    case 14: return read_awkward(ctx, "a.csv", &out->data);
    default: return radial_load(ctx, "a.json", &out->mix, &out->net);
    } /* clang-format on */
}

static void starve_each(task *run, int count) {
    for (int i = 0; i < count; i++)
        starve(run, &i);
}

static void datasets(void **state) {
    (void)state;
    starve_each(dataset_call, 14);
}

static void uses_of_models(void **state) {
    (void)state;
    starve_each(mixture_call, 12);
    starve_each(rbf_call, 8);
    starve_each(forecast_call, 2);
    starve_each(evaluation_call, 9);
}

/* The folder can be removed only if no failure left a temporary file in it. */
static void files(void **state) {
    (void)state;
    char folder[] = "/tmp/radial-XXXXXX";
    assert_int_equal(0, chdir(mkdtemp(folder)));
    starve_each(file_call, 15);
    assert_int_equal(0, remove("a.csv") | remove("a.npy") | remove("a.json") | remove("a.c"));
    assert_int_equal(0, chdir("/") | rmdir(folder));
}

struct fitting {
    const char *method;
    size_t size; /* 0: chosen */
    radial_dataset **data;
    const char *center_rule;
    bool continues;
};

static radial_status fit_mixture(radial_context *ctx, const void *what, struct made *out) {
    const struct fitting *fitting = what;
    radial_mixture_options options = radial_mixture_defaults();
    options.method = fitting->method;
    options.k = fitting->size;
    options.max_k = fitting->size || fitting->method ? 0 : 2;
    options.init = fitting->continues ? given.mix : NULL;
    options.fit.iterations = 2;
    return radial_mixture_fit(ctx, *fitting->data, &options, &out->mix);
}

static radial_status fit_rbf(radial_context *ctx, const void *what, struct made *out) {
    const struct fitting *fitting = what;
    radial_rbf_options options = radial_rbf_defaults();
    options.method = fitting->method;
    options.units = fitting->size;
    options.center_rule = fitting->center_rule;
    options.init = fitting->continues ? given.net : NULL;
    bool is_tail = options.method && strcmp(options.method, "tail") == 0;
    options.max_units = options.units || options.center_rule || options.init || is_tail ? 0 : 2;
    options.fit.iterations = 1;
    return radial_rbf_fit(ctx, *fitting->data, &options, &out->net);
}

static void mixture_fits(void **state) {
    (void)state;
    static const struct fitting fittings[] = {
        {NULL, 0, &given.data},  {NULL, 2, &given.mixed},    {"em", 2, &given.data, NULL, true},
        {"em", 2, &given.data},  {"kmeans", 2, &given.data}, {"byy", 0, &given.data},
        {"cl", 2, &given.data},  {"fscl", 2, &given.data},   {"rpcl", 0, &given.data},
        {"sbc", 2, &given.data}, {"lbfc", 2, &given.data}};
    for (size_t i = 0; i < COUNT(fittings); i++)
        starve(fit_mixture, &fittings[i]);
}

static void rbf_fits(void **state) {
    (void)state;
    static const struct fitting fittings[] = {
        {NULL, 0, &given.data},   {NULL, 2, &given.mixed},    {NULL, 0, &given.data, NULL, true},
        {"lms", 2, &given.data},  {"linear", 2, &given.data}, {"ols", 0, &given.data},
        {"lm", 2, &given.data},   {"lbfgs", 2, &given.data},  {NULL, 0, &given.data, "all"},
        {"tail", 0, &given.data}, {NULL, 0, &given.lagged}};
    for (size_t i = 0; i < COUNT(fittings); i++)
        starve(fit_rbf, &fittings[i]);
}

static radial_rbf *small_network(radial_dataset **data) {
    struct made out = {0};
    assert_ok(given.ctx, fit_rbf(given.ctx, &(struct fitting){NULL, 2, data}, &out));
    return out.net;
}

static int set_up(void **state) {
    (void)state;
    radial_context *ctx = given.ctx = radial_context_new(NULL);
    radial_blob_options blobs = radial_blob_defaults();
    radial_mackey_glass_options series = radial_mackey_glass_defaults();
    blobs.n = 16;
    series.n = 40;
    struct made out = {0};
    assert_ok(ctx, radial_noisy_xor(ctx, &blobs, &given.data));
    assert_ok(ctx, radial_mackey_glass(ctx, &series, &given.series));
    assert_ok(ctx, radial_dataset_lagged(ctx, given.series, &two_lags, &given.lagged));
    assert_ok(ctx, make_mixed(ctx, &out.data));
    assert_ok(ctx, radial_dataset_with(ctx, out.data, mixed_roles, &given.mixed));
    radial_dataset_release(out.data);
    assert_ok(ctx, fit_mixture(ctx, &(struct fitting){"em", 2, &given.data}, &out));
    given.mix = out.mix;
    given.net = small_network(&given.data);
    given.classifier = small_network(&given.mixed);
    given.forecaster = small_network(&given.lagged);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(datasets), cmocka_unit_test(uses_of_models),
                                       cmocka_unit_test(mixture_fits), cmocka_unit_test(rbf_fits),
                                       cmocka_unit_test(files)};
    return cmocka_run_group_tests(tests, set_up, NULL);
}
