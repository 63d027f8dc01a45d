/* Cross-validation against a loop over the folds, and AUC beyond the rows that are ranked exactly.
 */
#include "support.h"

#include "core/random.h"

#include <stdlib.h>

static radial_rbf_options linear_classifier(void) {
    radial_rbf_options options = radial_rbf_defaults();
    options.method = "tail";
    options.task = "classify";
    return options;
}

static void cross_validation_averages_the_folds(void **state) {
    (void)state;
    enum { FOLDS = 3, ROWS = 90 };
    radial_context *ctx = radial_context_new(NULL);
    radial_blob_options blobs = radial_blob_defaults();
    radial_rbf_options fit = linear_classifier();
    radial_fold_options folds = radial_fold_defaults();
    radial_dataset *data;
    radial_assessment found;
    blobs.centers = (radial_matrix){(const double[]){0, 1, 2}, 3, 1};
    blobs.n = ROWS;
    blobs.sd = 1;
    folds.folds = FOLDS;
    assert_ok(ctx, radial_blobs(ctx, &blobs, &data));
    double sum = 0;
    for (size_t fold = 0; fold < FOLDS; fold++) {
        radial_dataset *train;
        radial_dataset *test;
        radial_rbf *net;
        radial_assessment one;
        assert_ok(ctx, radial_validation_fold(ctx, data, &folds, fold, &train, &test));
        assert_ok(ctx, radial_rbf_fit(ctx, train, &fit, &net));
        assert_ok(ctx, radial_rbf_assess(ctx, net, test, &(radial_decision){1, 0.3}, &one, NULL));
        sum += one.model.precision;
        radial_rbf_release(net);
        radial_dataset_release(train);
        radial_dataset_release(test);
    }
    assert_ok(ctx, radial_rbf_cross_validate(ctx, data, &fit, &folds, "2", 0.3, &found));
    assert_close(sum / FOLDS, found.model.precision, 1e-12);
    assert_close(log(3), found.baseline.log_loss, 1e-12);
    assert_true(found.rows == ROWS && isnan(found.model.rmse));
    assert_int_equal(radial_rbf_cross_validate(ctx, data, &fit, NULL, "7", NAN, &found),
                     RADIAL_INVALID);
    radial_dataset_release(data);
    radial_context_free(ctx);
}

/* The probability rises with x, so a positive row outranks just the negatives before it. */
static void auc_of_many_rows_takes_bounded_memory(void **state) {
    (void)state;
    enum { ROWS = 2400000 };
    float *x = malloc(ROWS * sizeof *x);
    uint8_t *y = malloc(ROWS);
    double negatives = 0;
    double wins = 0;
    for (size_t t = 0; x && y && t < ROWS; t++) {
        x[t] = (float)t / ROWS;
        y[t] = scramble(t) % ROWS < t / 2 + ROWS / 4;
        negatives += !y[t];
        wins += y[t] * negatives;
    }
    radial_context *ctx = radial_context_new(NULL);
    radial_column columns[] = {{"x", RADIAL_FLOAT32, x}, {"y", RADIAL_UINT8, y}};
    radial_rbf_options fit = linear_classifier();
    radial_roles roles = {.target = (const char *const[]){"y", NULL}};
    radial_dataset *table;
    radial_dataset *data;
    radial_dataset *few;
    radial_rbf *net;
    radial_rbf_scores scores;
    size_t rows[500];
    for (size_t i = 0; i < 500; i++)
        rows[i] = i * (ROWS / 500);
    assert_ok(ctx, radial_dataset_wrap(ctx, ROWS, columns, 2, &table));
    assert_ok(ctx, radial_dataset_with(ctx, table, roles, &data));
    assert_ok(ctx, radial_dataset_rows(ctx, data, rows, 500, &few));
    assert_ok(ctx, radial_rbf_fit(ctx, few, &fit, &net));
    radial_set_memory_limit(ctx, 80 << 20);
    assert_ok(ctx, radial_rbf_evaluate(ctx, net, data, &scores, NULL));
    assert_close(wins / negatives / (ROWS - negatives), scores.auc, 1e-6);
    radial_rbf_release(net);
    radial_dataset_release(few);
    radial_dataset_release(data);
    radial_dataset_release(table);
    radial_context_free(ctx);
    free(x);
    free(y);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(cross_validation_averages_the_folds),
                                       cmocka_unit_test(auc_of_many_rows_takes_bounded_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
