/* A model that loads must be fit for use. Under FUZZING the engine takes any checksum. */
#include "fuzz.h"

#include <math.h>

/* A few rows with every cell missing, under the names of the fields or of their series. */
static radial_dataset *blank_rows(radial_context *ctx, const radial_field *fields, size_t count,
                                  bool as_series) {
    static const double blanks[] = {NAN, NAN, NAN, NAN};
    radial_column *columns = calloc(count, sizeof *columns);
    radial_dataset *data = NULL;
    for (size_t i = 0; i < count; i++)
        columns[i] =
            (radial_column){as_series ? fields[i].series : fields[i].name, .values = blanks};
    radial_dataset_wrap(ctx, 4, columns, count, &data);
    free(columns);
    return data;
}

static void use_mixture(radial_context *ctx, const radial_mixture *mix) {
    size_t count = 0;
    const radial_field *inputs = radial_mixture_inputs(mix, &count);
    radial_dataset *made[4] = {blank_rows(ctx, inputs, count, false)};
    if (made[0])
        radial_mixture_impute(ctx, mix, made[0], &made[1]);
    if (radial_mixture_sample(ctx, mix, 3, 1, &made[2]) == RADIAL_OK)
        radial_mixture_assign(ctx, mix, made[2], &made[3]);
    for (size_t i = 0; i < 4; i++)
        radial_dataset_release(made[i]);
    fuzz_require(radial_mixture_save(ctx, mix, "/dev/null") != RADIAL_INVALID);
    fuzz_require(radial_mixture_export(ctx, mix, "/dev/null") != RADIAL_INVALID);
}

static void use_network(radial_context *ctx, const radial_rbf *net) {
    size_t count = 0;
    const radial_field *inputs = radial_rbf_inputs(net, &count);
    radial_dataset *made[5] = {blank_rows(ctx, inputs, count, false),
                               blank_rows(ctx, inputs, 1, true)};
    if (made[0] && radial_rbf_predict(ctx, net, made[0], &made[2]) == RADIAL_OK)
        radial_rbf_interval(ctx, net, made[0], 0.9, &made[3]);
    if (made[1])
        radial_rbf_forecast(ctx, net, made[1], 3, made[1], &made[4]);
    for (size_t i = 0; i < 5; i++)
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
