/* Encoded columns from C: single rows, slopes, failing allocations; and Student's quantiles. */
#include "support.h"

#include "core/random.h"
#include "rbf/intervals/quantiles.h"

#include <stdio.h>

enum { ROWS = 240, INPUTS = 5 };

static struct {
    char cells[2][ROWS][16];
    const char *sold[ROWS], *zone[ROWS], *kind[ROWS];
    double a[ROWS], shop[ROWS], y[ROWS];
} table;

static radial_dataset *make_table(radial_context *ctx) {
    struct random random = random_stream(1, 0);
    for (size_t t = 0; t < ROWS; t++) {
        size_t day = 1 + random_below(&random, 28), zone = random_below(&random, 30);
        snprintf(table.cells[0][t], sizeof table.cells[0][t], "%02zu/03/2021", day);
        snprintf(table.cells[1][t], sizeof table.cells[1][t], "Z%zu", zone);
        table.sold[t] = t % 20 ? table.cells[0][t] : NULL;
        table.zone[t] = table.cells[1][t];
        table.kind[t] = t % 9 == 0 ? NULL : t % 2 ? "odd" : "even";
        table.a[t] = t == 3 ? 1e9 : t % 11 ? random_normal(&random) : NAN;
        table.shop[t] = (double)random_below(&random, 30);
        table.y[t] = 3 * (day % 7 == 6) + (double)(zone % 3 + t % 2) +
                     4 * sin(table.shop[t] * table.shop[t]) +
                     (fabs(table.a[t]) < 9 ? table.a[t] : 0);
    }
    const radial_column columns[] = {
        {"sold", RADIAL_TEXT, table.sold},    {"zone", RADIAL_TEXT, table.zone},
        {"kind", RADIAL_TEXT, table.kind},    {"a", RADIAL_FLOAT64, table.a},
        {"shop", RADIAL_FLOAT64, table.shop}, {"y", RADIAL_FLOAT64, table.y}};
    radial_dataset *all, *data;
    assert_ok(ctx, radial_dataset_wrap(ctx, ROWS, columns, INPUTS + 1, &all));
    assert_ok(ctx,
              radial_dataset_with(ctx, all, (radial_roles){(const char *[]){"y", NULL}}, &data));
    radial_dataset_release(all);
    return data;
}

static void a_single_row_of_raw_numbers_agrees_with_the_batch(void **state) {
    radial_context *ctx = radial_context_new(NULL);
    radial_dataset *data = make_table(ctx);
    radial_rbf *net;
    static double batch[ROWS], slopes[ROWS][INPUTS + 1];
    size_t count;
    (void)state;
    assert_ok(ctx, radial_rbf_fit(ctx, data, NULL, &net));
    assert_ok(ctx, radial_rbf_predict_into(ctx, net, data, batch));
    assert_ok(ctx, radial_rbf_gradient(ctx, net, data, slopes[0]));
    const radial_field *fields = radial_rbf_inputs(net, &count);
    assert_true(radial_field_width(&fields[1]) == 1 && radial_field_width(&fields[2]) == 2);
    assert_true(radial_rbf_get(net).inputs >= INPUTS + 6);
    for (size_t t = 0; t < ROWS; t++) {
        double kind = radial_field_value(&fields[2], table.kind[t]), y, moved;
        double x[] = {radial_field_value(&fields[0], table.sold[t]),
                      radial_field_value(&fields[1], table.zone[t]),
                      1 - kind,
                      kind,
                      table.a[t],
                      table.shop[t]};
        radial_rbf_predict_row(net, x, &y);
        assert_close(batch[t], y, 1e-10);
        double misses[2]; /* a row may lie on a kink of a warp, so either side will do */
        for (size_t side = 0; side < 2; side++) {
            double step = side ? 1e-7 : -1e-7;
            x[4] = table.a[t] + step;
            radial_rbf_predict_row(net, x, &moved);
            misses[side] = fabs(slopes[t][4] - (moved - y) / step);
        }
        assert_true(!(fabs(x[4]) < 9) || fmin(misses[0], misses[1]) < 1e-5);
    }
    radial_rbf_release(net);
    radial_dataset_release(data);
    radial_context_free(ctx);
}

static void too_little_memory_is_an_error_that_leaks_nothing(void **state) {
    radial_context *ctx = radial_context_new(NULL);
    radial_dataset *data = make_table(ctx);
    radial_rbf_options options = radial_rbf_defaults();
    radial_rbf *net = NULL;
    size_t used = radial_memory_used(ctx);
    (void)state;
    options.fit.iterations = 0;
    for (size_t spare = 0; !net; spare += 256 + spare / 200) {
        radial_set_memory_limit(ctx, used + spare);
        radial_status status = radial_rbf_fit(ctx, data, &options, &net);
        assert_true(net || (status == RADIAL_NO_MEMORY && radial_memory_used(ctx) == used));
    }
    radial_rbf_release(net);
    radial_dataset_release(data);
    radial_context_free(ctx);
}

static void quantiles_are_those_of_the_tables(void **state) {
    (void)state;
    assert_close(12.7062047362, student_quantile(0.95, 1), 1e-9);
    assert_close(2.9199855804, student_quantile(0.9, 2), 1e-9);
    assert_close(4.0321429836, student_quantile(0.99, 5), 1e-9);
    assert_close(2.0422724563, student_quantile(0.95, 30), 1e-9);
    assert_close(1.9599639845, student_quantile(0.95, INFINITY), 1e-9);
    assert_close(6.1094102049, student_quantile(1 - 1e-9, INFINITY), 1e-7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_single_row_of_raw_numbers_agrees_with_the_batch),
        cmocka_unit_test(too_little_memory_is_an_error_that_leaks_nothing),
        cmocka_unit_test(quantiles_are_those_of_the_tables)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
