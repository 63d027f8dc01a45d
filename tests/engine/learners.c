/* The single-precision learners, against the double-precision networks that they become. */
#include "support.h"

#include "core/random.h"
#include "rbf/train/outputs.h"
#include "rbf/warped/unwarp.h"

enum { ROWS = 64, INPUTS = 4, UNITS = 21 };

/* Weighted rows, whose second input is a flag and whose third is skewed. */
static struct rbf_job make_job(radial_context *ctx, bool classifies, size_t targets) {
    struct rbf_job job = {radial_rbf_defaults(), .fit = {ctx}, .classifies = classifies};
    struct random random = random_stream(7, 0);
    size_t width = INPUTS + targets;
    struct column *columns = SCRATCH(ctx, struct column, width + 1);
    assert_ok(ctx, view_new(ctx, ROWS, INPUTS, targets, &job.view));
    for (size_t a = 0; a <= width; a++) {
        double *cells = column_new(ctx, "c", RADIAL_FLOAT64, ROWS, &columns[a]);
        for (size_t t = 0; t < ROWS; t++)
            cells[t] = a == width                  ? 0.5 + (double)(t % 2)
                       : a >= INPUTS && classifies ? t % targets == a - INPUTS
                       : a == 1                    ? (t % 3 == 0) - 0.3
                       : a == 2                    ? exp(random_normal(&random))
                                                   : random_normal(&random);
        if (a < width)
            job.view.features[a] = plain_feature(&columns[a]);
    }
    job.view.weights = &columns[width];
    assert_ok(ctx, view_profile(ctx, &job.view, &job.profiles));
    return job;
}

/* Of the network that these parameters make, with unit noise or with 1% of smoothed labels. */
static double negative_log_likelihood(const struct rbf_job *job, const struct layout *layout,
                                      float *values) {
    radial_context *ctx = job->fit.ctx;
    struct network net;
    double *f = NULL, sum = 0, row[INPUTS + 5];
    assert_ok(ctx, learners_network(ctx, layout, &values, 1, &net));
    assert_ok(ctx, network_outputs(ctx, &net, &job->view, &f));
    for (size_t t = 0; t < ROWS; t++, f += net.outputs) {
        double weight = view_row(&job->view, t, row), odds = 0;
        for (size_t o = 0; o < net.outputs; o++) {
            double y = row[INPUTS + o], label = 0.99 * y + 0.01 * job->profiles[INPUTS + o].mean;
            sum += weight * (job->classifies ? -label * f[o] : (f[o] - y) * (f[o] - y) / 2);
            odds += exp(f[o]);
        }
        sum += job->classifies ? weight * log(odds) : 0;
    }
    return sum;
}

/* Gives the even units most of the weight. The odd ones must then start anew, on their scales. */
static void check_revival(struct learner *learner, const float *cells, const uint32_t *rows,
                          const struct workspace *work) {
    const struct layout *l = learner->layout;
    float *values = learner->adam.values, *scales = values + l->scales;
    float *weights = values + l->weights + INPUTS + 1;
    for (size_t j = 0; j < UNITS; j++) {
        values[j] = 100;
        scales[j] = j % 2 ? 7 : 3;
        for (size_t o = 0; o < l->outputs; o++)
            weights[o * l->padded_terms + j] = j % 2 ? 0.1F : -1;
    }
    learner_revive(learner, cells, rows, work);
    for (size_t j = 0; j < UNITS; j++) {
        assert_true(j % 2 ? fabsf(values[j]) < 10 : values[j] == 100);
        assert_true(scales[j] == 3 && weights[j] == (j % 2 ? 0 : -1));
    }
}

static void check_gradient(radial_context *ctx, bool classifies, size_t targets) {
    const float STEP = 1.0F / 256;
    struct rbf_job job = make_job(ctx, classifies, targets);
    struct random random = random_stream(8, 0);
    struct layout layout;
    struct workspace work;
    struct learner learner;
    uint32_t rows[ROWS];
    for (uint32_t t = 0; t < ROWS; t++)
        rows[t] = t;
    assert_ok(ctx, axes_new(&job, true, false, &layout.axes));
    assert_int_equal(layout.axes.curved, INPUTS - 1);
    assert_ok(ctx, layout_finish(&job, UNITS, ROWS, &layout));
    assert_ok(ctx, workspace_new(ctx, &layout, &work));
    float *cells = packed_rows_new(ctx, &layout.axes, ROWS);
    assert_ok(ctx, axes_pack(ctx, &layout.axes, &job.view, NULL, ROWS, cells));
    assert_ok(ctx, learner_new(ctx, &layout, cells, rows, ROWS, 1, &work, &learner));
    float *values = learner.adam.values;
    for (size_t i = 0; i < layout.count; i++)
        values[i] += (float)(0.3 * random_normal(&random));
    learner_gradient(&learner, cells, rows, &work);
    double size = 0;
    for (size_t i = 0; i < layout.count; i++) {
        struct pool mark = ctx->scratch;
        float value = values[i];
        values[i] = value + STEP;
        double rise = negative_log_likelihood(&job, &layout, values);
        values[i] = value - STEP;
        rise -= negative_log_likelihood(&job, &layout, values);
        values[i] = value;
        assert_close(rise / (2 * STEP), work.gradient[i], 0.02);
        size += fabs(rise / (2 * STEP));
        pool_rewind(&ctx->scratch, mark);
    }
    assert_true(size > 10);
    check_revival(&learner, cells, rows, &work);
}

static void gradients_match_finite_differences(void **state) {
    radial_context *ctx = radial_context_new(NULL);
    (void)state;
    call_begin(ctx);
    for (int isa = (int)ctx->isa; isa >= ISA_BASELINE; isa--) {
        ctx->isa = (enum isa)isa;
        check_gradient(ctx, false, 1);
        check_gradient(ctx, false, 2);
        check_gradient(ctx, true, 2);
        check_gradient(ctx, true, 5);
    }
    assert_ok(ctx, call_end(ctx));
    radial_context_free(ctx);
}

static void warps_out_of_order_are_refused(void **state) {
    radial_context *ctx = radial_context_new(NULL);
    const double one = 1;
    (void)state;
    for (int flaw = 0; flaw <= 6; flaw++) {
        size_t starts[] = {flaw == 1, flaw == 2 ? 1 : 3}, ends[] = {0, flaw == 3 ? 2 : 1};
        double knots[] = {0, flaw == 4 ? 2 : 1, 2},
               shifts[] = {flaw == 5, flaw == 6 ? NAN : 0.5, 0};
        radial_rbf_parameters p = {1,
                                   1,
                                   1,
                                   .centers = &one,
                                   .widths = &one,
                                   .weights = &one,
                                   .warps = {1, starts, knots, ends, shifts, &one}};
        radial_rbf *net = NULL;
        double x = 0.5, y = 0;
        assert_int_equal(radial_rbf_new(ctx, &p, &net), flaw ? RADIAL_INVALID : RADIAL_OK);
        if (net) {
            radial_rbf_predict_row(net, &x, &y);
            assert_close(0.25 + exp(-0.25 * 0.25 / 2), y, 1e-12);
        }
        radial_rbf_release(net);
    }
    radial_context_free(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(gradients_match_finite_differences),
                                       cmocka_unit_test(warps_out_of_order_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
