/* The papers' test data. */
#include "core/options.h"
#include "core/random.h"
#include "data/dataset.h"

const radial_option radial_mackey_glass_option_table[] = {
    OPTION(radial_mackey_glass_options, SIZE, n, 1200, 1, MAX_COUNT),
    OPTION(radial_mackey_glass_options, SIZE, tau, 17, 1, 1e6),
    OPTION(radial_mackey_glass_options, NUMBER, a, 0.2, -DBL_MAX, DBL_MAX),
    OPTION(radial_mackey_glass_options, NUMBER, b, 0.1, -DBL_MAX, DBL_MAX),
    OPTION(radial_mackey_glass_options, NUMBER, x0, 1.2, -DBL_MAX, DBL_MAX),
    OPTION(radial_mackey_glass_options, NUMBER, history, 0, -DBL_MAX, DBL_MAX),
    OPTION(radial_mackey_glass_options, FLAG, continuous, 0),
    {0}};

const radial_option radial_blob_option_table[] = {
    OPTION(radial_blob_options, MATRIX, centers, 0),
    OPTION(radial_blob_options, SIZE, n, 400, 1, MAX_COUNT),
    OPTION(radial_blob_options, NUMBER, sd, 0.2, 0, 1e150),
    OPTION(radial_blob_options, SEED, seed, 1),
    {0}};

radial_mackey_glass_options radial_mackey_glass_defaults(void) {
    radial_mackey_glass_options options = {0};
    options_reset(radial_mackey_glass_option_table, &options);
    return options;
}

radial_blob_options radial_blob_defaults(void) {
    radial_blob_options options = {0};
    options_reset(radial_blob_option_table, &options);
    return options;
}

/* dx/dt = a x(t - tau) / (1 + x(t - tau)^10) - b x(t) */
static double growth(const radial_mackey_glass_options *o, double x, double delayed) {
    double fifth = delayed * delayed * delayed * delayed * delayed;
    return o->a * delayed / (1 + fifth * fifth) - o->b * x;
}

/* Runge-Kutta, with the delayed value going linearly from `from` to `to` over the step. */
static double integrate(const radial_mackey_glass_options *o, double h, double x, double from,
                        double to) {
    double k1 = growth(o, x, from);
    double k2 = growth(o, x + h / 2 * k1, (from + to) / 2);
    double k3 = growth(o, x + h / 2 * k2, (from + to) / 2);
    double k4 = growth(o, x + h * k3, to);
    return x + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
}

static radial_status mackey_glass(radial_context *ctx, radial_mackey_glass_options o,
                                  radial_dataset **out) {
    options_check(ctx, radial_mackey_glass_option_table, &o);
    size_t steps = o.continuous > 0 ? 10 : 1; /* in a unit of time */
    size_t delay = o.tau * steps;
    double *series = NULL;
    double *past = SCRATCH(ctx, double, delay + 1); /* a ring */
    *out = dataset_of_numbers(ctx, o.n, (const char *[]){"x"}, 1, &series);
    TRY(ctx->status);
    double x = o.x0;
    for (size_t step = 0; step < o.n * steps; step++) {
        if (step % steps == 0)
            series[step / steps] = x;
        if (!isfinite(x))
            return fail(ctx, RADIAL_NUMERIC, "the series overflows at row %zu", step / steps + 1);
        TRY(check_cancelled(ctx));
        past[step % (delay + 1)] = x;
        double from = step < delay ? o.history : past[(step - delay) % (delay + 1)];
        double to = step < delay ? o.history : past[(step + 1 - delay) % (delay + 1)];
        x = steps > 1 ? integrate(&o, 1 / (double)steps, x, from, to) : x + growth(&o, x, from);
    }
    return RADIAL_OK;
}

/* The centres take turns. Centre j has the label labels[j], or else j + 1. */
static radial_status blobs(radial_context *ctx, radial_blob_options o, const char *target,
                           const int32_t *labels, radial_dataset **out) {
    TRY(options_check(ctx, radial_blob_option_table, &o));
    if (!o.centers.values)
        return fail(ctx, RADIAL_INVALID, "option 'centers' is required");
    size_t d = o.centers.columns;
    struct column *columns = SCRATCH(ctx, struct column, d + 1);
    TRY(ctx->status);
    for (size_t a = 0; a < d; a++) {
        double *x = column_new(ctx, NULL, RADIAL_FLOAT64, o.n, &columns[a]);
        struct random random = random_stream(o.seed, a);
        for (size_t t = 0, j = 0; t < o.n && check_cancelled(ctx) == RADIAL_OK; t++) {
            x[t] = o.centers.values[j * d + a] + o.sd * random_normal(&random);
            j = j + 1 < o.centers.rows ? j + 1 : 0;
        }
    }
    int32_t *label = column_new(ctx, target, RADIAL_INT32, o.n, &columns[d]);
    *out = dataset_new(ctx, o.n, columns, d + 1);
    TRY(ctx->status);
    for (size_t t = 0; t < o.n; t++)
        label[t] = labels ? labels[t % o.centers.rows] : (int32_t)(t % o.centers.rows) + 1;
    dataset_set_role(*out, d, RADIAL_TARGET);
    return RADIAL_OK;
}

static radial_status noisy_xor(radial_context *ctx, radial_blob_options o, radial_dataset **out) {
    static const double centers[] = {1, 0, 0, 1, -1, 0, 0, -1};
    static const int32_t labels[] = {1, 0, 1, 0};
    if (o.centers.values)
        return fail(ctx, RADIAL_INVALID,
                    "noisy_xor has its own centres: use blobs for option 'centers'");
    o.centers = (radial_matrix){centers, 4, 2};
    return blobs(ctx, o, "y", labels, out);
}

radial_status radial_mackey_glass(radial_context *ctx, const radial_mackey_glass_options *options,
                                  radial_dataset **out) {
    return CALL_MAKING(ctx, out,
                       mackey_glass(ctx, options ? *options : radial_mackey_glass_defaults(), out));
}

radial_status radial_blobs(radial_context *ctx, const radial_blob_options *options,
                           radial_dataset **out) {
    return CALL_MAKING(ctx, out,
                       blobs(ctx, options ? *options : radial_blob_defaults(), "label", NULL, out));
}

radial_status radial_noisy_xor(radial_context *ctx, const radial_blob_options *options,
                               radial_dataset **out) {
    return CALL_MAKING(ctx, out, noisy_xor(ctx, options ? *options : radial_blob_defaults(), out));
}
