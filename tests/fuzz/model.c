/* A model that loads must be fit for use. Under FUZZING the engine takes any checksum. */
#include "fuzz.h"

#include <math.h>
#include <string.h>

enum { ROWS = 40 }; /* more than a forecaster of the seeds looks back */

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);

/* Most changes of bytes are no longer JSON, so two in three instead rename a member, which then is
 * absent, or give it an extreme value: itself, or one of the first or last of its array. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    static const char *const extremes[] = {"0",     "1",    "2",    "-1",    "0.5",     "33",
                                           "65536", "4e9",  "1e19", "1e308", "-1e308",  "1e-320",
                                           "[]",    "\"\"", "true", "{}",    "\"NaN\"", "0,0"};
    size_t at = SIZE_MAX, members = 0;
    for (size_t i = 2; i + 2 < size; i++)
        if (memcmp(bytes + i, "\":", 2) == 0 && (size_t)rand_r(&seed) % ++members == 0)
            at = i;
    if (at == SIZE_MAX || rand_r(&seed) % 3 == 0 || room - size < 16)
        return LLVMFuzzerMutate(bytes, size, room);
    if (rand_r(&seed) % 8 == 0) {
        bytes[at - 1] = '_';
        return size;
    }
    size_t start = at += 2;
    for (int items = rand_r(&seed) % (1 << rand_r(&seed) % 10); at < size; at++) {
        if (bytes[at] == ']' || bytes[at] == '}' || (bytes[at] == ',' && items-- == 0))
            break;
        if (strchr("[:,", bytes[at]))
            start = at + 1;
    }
    const char *value = extremes[(size_t)rand_r(&seed) % (sizeof extremes / sizeof *extremes)];
    size_t length = strlen(value);
    memmove(bytes + start + length, bytes + at, size - at);
    memcpy(bytes + start, value, length);
    return start + length + size - at;
}

/* Ordinary, extreme and missing cells, under the names of the fields or of their series. */
static radial_dataset *some_rows(radial_context *ctx, const radial_field *fields, size_t count,
                                 bool as_series) {
    static const double numbers[ROWS] = {NAN, 0, 0.5, -1e9, 1, 3, [ROWS - 1] = 2};
    static const char *const dates[ROWS] = {NULL, "2024-02-29", "1900-01-01", "no date"};
    radial_column *columns = calloc(count, sizeof *columns);
    const char *(*texts)[ROWS] = calloc(count, sizeof *texts);
    radial_dataset *data = NULL;
    for (size_t i = 0; i < count; i++) {
        const radial_field *field = &fields[i];
        for (size_t t = 0; t < ROWS; t++)
            texts[i][t] = field->levels && t > 3 ? field->levels[t % field->level_count] : dates[t];
        bool is_text = field->levels || field->is_date;
        columns[i] = (radial_column){as_series ? field->series : field->name,
                                     is_text ? RADIAL_TEXT : RADIAL_FLOAT64,
                                     is_text ? (const void *)texts[i] : numbers};
    }
    radial_dataset_wrap(ctx, ROWS, columns, count, &data);
    free(columns);
    free((void *)texts);
    return data;
}

static void use_mixture(radial_context *ctx, const radial_mixture *mix) {
    size_t count = 0;
    const radial_field *inputs = radial_mixture_inputs(mix, &count);
    radial_dataset *made[7] = {some_rows(ctx, inputs, count, false)};
    if (made[0]) {
        radial_mixture_impute(ctx, mix, made[0], &made[1]);
        radial_mixture_posterior(ctx, mix, made[0], &made[2]);
        radial_mixture_anomaly(ctx, mix, made[0], &made[3]);
        radial_mixture_blame(ctx, mix, made[0], &made[4]);
    }
    if (radial_mixture_sample(ctx, mix, 3, 1, &made[5]) == RADIAL_OK)
        radial_mixture_assign(ctx, mix, made[5], &made[6]);
    for (size_t i = 0; i < 7; i++)
        radial_dataset_release(made[i]);
    fuzz_require(radial_mixture_save(ctx, mix, "/dev/null") != RADIAL_INVALID);
    fuzz_require(radial_mixture_export(ctx, mix, "/dev/null") != RADIAL_INVALID);
}

static void use_network(radial_context *ctx, const radial_rbf *net) {
    size_t count = 0;
    const radial_field *inputs = radial_rbf_inputs(net, &count);
    radial_dataset *made[6] = {some_rows(ctx, inputs, count, false),
                               some_rows(ctx, inputs, 1, true)};
    if (made[0] && radial_rbf_predict(ctx, net, made[0], &made[2]) == RADIAL_OK) {
        radial_rbf_parameters sizes = radial_rbf_get(net);
        double *slopes = calloc(ROWS * sizes.outputs * (sizes.inputs + 1), sizeof *slopes);
        radial_rbf_gradient(ctx, net, made[0], slopes);
        free(slopes);
        radial_rbf_interval(ctx, net, made[0], 0.9, &made[3]);
        radial_rbf_probabilities(ctx, net, made[0], &made[4]);
    }
    if (made[1])
        radial_rbf_forecast(ctx, net, made[1], 3, made[1], &made[5]);
    for (size_t i = 0; i < 6; i++)
        radial_dataset_release(made[i]);
    fuzz_require(radial_rbf_save(ctx, net, "/dev/null") != RADIAL_INVALID);
    fuzz_require(radial_rbf_export(ctx, net, "/dev/null") != RADIAL_INVALID);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    radial_context *ctx = fuzz_context();
    radial_mixture *mix = NULL;
    radial_rbf *net = NULL;
    radial_status status = radial_load(ctx, fuzz_file(bytes, size), &mix, &net);
    fuzz_require((status == RADIAL_OK) == (!mix != !net));
    if (mix)
        use_mixture(ctx, mix);
    if (net)
        use_network(ctx, net);
    radial_mixture_release(mix);
    radial_rbf_release(net);
    return 0;
}
