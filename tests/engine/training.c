/* The parts of training, against finite differences and plain formulas. */
#include "support.h"

#include "core/linalg.h"
#include "rbf/select/search.h"

enum { ROWS = 300, INPUTS = 3, TARGETS = 2, UNITS = 7, COLUMNS = INPUTS + TARGETS + 1 };

/* Weighted rows, whose first input is the row's number. */
static struct rbf_job make_job(radial_context *ctx, enum basis basis, enum tail tail) {
    struct rbf_job job = {radial_rbf_defaults(), .fit = {ctx}, .basis = basis, .tail = tail};
    struct random random = random_stream(7, 0);
    struct column *columns = SCRATCH(ctx, struct column, COLUMNS);
    assert_ok(ctx, view_new(ctx, ROWS, INPUTS, TARGETS, &job.view));
    for (size_t a = 0; a < COLUMNS; a++) {
        double *cells = column_new(ctx, "c", RADIAL_FLOAT64, ROWS, &columns[a]);
        for (size_t t = 0; t < ROWS; t++)
            cells[t] = a == 0             ? (double)t / ROWS
                       : a == COLUMNS - 1 ? (t % 2 ? 0.5 : 1.5)
                                          : random_normal(&random);
        if (a < COLUMNS - 1)
            job.view.features[a] = plain_feature(&columns[a]);
    }
    job.view.weights = &columns[COLUMNS - 1];
    assert_ok(ctx, view_profile(ctx, &job.view, &job.profiles));
    return job;
}

static struct draft random_draft(struct rbf_job *job) {
    struct random random = random_stream(8, 0);
    struct draft draft;
    assert_ok(job->fit.ctx, draft_new(job, 0, &draft));
    assert_ok(job->fit.ctx, draft_copy(job->fit.ctx, &draft, UNITS, &draft));
    for (size_t i = 0; i < nonlinear_count(&draft.net); i++)
        draft.nonlinear[i] = 0.5 * random_normal(&random);
    return draft;
}

static double objective_at(radial_context *ctx, const struct view *view, struct variables *v,
                           size_t i, double value, struct draft *draft) {
    v->values[i] = value;
    variables_apply(v, v->values, draft);
    v->values[i] = 0;
    assert_ok(ctx, draft_solve(ctx, view, false, draft));
    return draft->ridge.objective;
}

static void gradient_matches_finite_differences(void **state) {
    const double STEP = 1e-5;
    radial_context *ctx = *state;
    for (size_t variant = 0; variant < BASIS_COUNT * TAIL_COUNT; variant++) {
        struct rbf_job job = make_job(ctx, variant / TAIL_COUNT, variant % TAIL_COUNT);
        job.classifies = variant % 2;
        struct draft draft = random_draft(&job);
        struct variables v;
        struct freedom freedom = {true, true, true, .round = variant % 4 == 1};
        assert_ok(ctx, variables_new(&job, &draft, freedom, &v));
        objective_at(ctx, &job.view, &v, 0, 0, &draft);
        assert_ok(ctx, variables_gradient(ctx, &job.view, &draft, &v));
        assert_true(dot(v.count, v.gradient, v.gradient) > 0.01);
        for (size_t i = 0; i < v.count; i++) {
            double rise = objective_at(ctx, &job.view, &v, i, STEP, &draft) -
                          objective_at(ctx, &job.view, &v, i, -STEP, &draft);
            assert_close(rise / (2 * STEP), v.gradient[i], 1e-4);
        }
    }
}

/* The objective as doc/training.md has it, term by term. */
static void the_objective_is_the_penalised_error(void **state) {
    radial_context *ctx = *state;
    struct rbf_job job = make_job(ctx, BASIS_GAUSSIAN, TAIL_LINEAR);
    struct draft draft = random_draft(&job);
    const struct network *net = &draft.net;
    double objective = 0, n = job.view.weight, row[COLUMNS];
    assert_ok(ctx, draft_solve(ctx, &job.view, true, &draft));
    for (size_t o = 0; o < TARGETS; o++) {
        struct penalty penalty = draft.ridge.penalties[o];
        double sum = 0;
        for (size_t t = 0; t < ROWS; t++) {
            double weight = view_row(&job.view, t, row), f = net->bias[o];
            for (size_t a = 0; a < INPUTS; a++)
                f += net->slopes[a * TARGETS + o] * row[a];
            for (size_t j = 0; j < UNITS; j++) {
                double q = 0;
                for (size_t a = 0, i = j * INPUTS; a < INPUTS; a++, i++)
                    q += pow((row[a] - net->centers[i]) / net->widths[i], 2);
                f += net->weights[j * TARGETS + o] * exp(-q / 2);
            }
            sum += weight * pow(f - row[INPUTS + o], 2);
        }
        for (size_t j = 0; j < UNITS; j++)
            sum += n * penalty.units * pow(net->weights[j * TARGETS + o], 2);
        for (size_t a = 0; a < INPUTS; a++)
            sum += n * penalty.slopes * job.profiles[a].variance *
                   pow(net->slopes[a * TARGETS + o], 2);
        objective += n * log(sum / n);
    }
    assert_close(objective, draft.ridge.objective, 1e-8);
}

/* Networks whose errors have a shared part of variance 1, and their own of variance 4. */
static void two_networks_tell_the_loss_of_eight(void **state) {
    enum { MANY = 100000 };
    radial_context *ctx = *state;
    struct random random = random_stream(9, 0);
    struct column column;
    struct view rows;
    struct score score;
    double *targets = column_new(ctx, "y", RADIAL_FLOAT64, MANY, &column);
    double *outputs = SCRATCH(ctx, double, 2 * MANY);
    assert_ok(ctx, view_new(ctx, MANY, 0, 1, &rows));
    rows.features[0] = plain_feature(&column);
    for (size_t t = 0; t < MANY; t++) {
        targets[t] = random_normal(&random);
        outputs[t] = 2 * random_normal(&random);
        outputs[MANY + t] = 2 * random_normal(&random);
    }
    assert_ok(ctx, score_new(ctx, &squared_loss, &rows, &score));
    score_pair(&score, outputs, outputs + MANY, 8);
    assert_close(1 + 4.0 / 8, score.value, 0.03);
}

static void a_series_is_judged_on_its_future_alone(void **state) {
    radial_context *ctx = *state;
    struct rbf_job job = make_job(ctx, BASIS_GAUSSIAN, TAIL_LINEAR);
    struct folds folds;
    job.is_series = true;
    assert_ok(ctx, folds_new(&job, ROWS, MOST_MEMBERS, &folds));
    assert_ok(ctx, folds_gather(&job, &folds));
    for (size_t m = 0; m < MOST_MEMBERS; m++) {
        assert_int_equal(folds.training[m].rows + folds.validation.rows, ROWS);
        for (size_t t = 0; t < folds.training[m].rows; t++)
            for (size_t u = 0; u < folds.validation.rows; u++)
                assert_true(gathered_cells(&folds.training[m], 0)[t] <
                            gathered_cells(&folds.validation, 0)[u]);
    }
}

static void each_validation_row_is_held_out_from_two_members(void **state) {
    radial_context *ctx = *state;
    struct rbf_job job = make_job(ctx, BASIS_GAUSSIAN, TAIL_LINEAR);
    for (size_t members = 2; members <= MOST_MEMBERS; members++) {
        struct folds folds;
        size_t seen[ROWS] = {0};
        assert_ok(ctx, folds_new(&job, ROWS, members, &folds));
        assert_ok(ctx, folds_gather(&job, &folds));
        for (size_t m = 0; m < members; m++)
            for (size_t t = 0; t < folds.training[m].rows; t++)
                seen[lround(gathered_cells(&folds.training[m], 0)[t] * ROWS)]++;
        for (size_t t = 0; t < folds.validation.rows; t++)
            seen[lround(gathered_cells(&folds.validation, 0)[t] * ROWS)] += 2;
        for (size_t t = 0; t < ROWS; t++)
            assert_int_equal(seen[t], members);
    }
}

/* The tests use scratch memory, so each runs inside a call. */
static int enter(void **state) {
    radial_context *ctx = *state = radial_context_new(NULL);
    call_begin(ctx);
    return 0;
}

static int leave(void **state) {
    radial_status status = call_end(*state);
    radial_context_free(*state);
    return status != RADIAL_OK;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(gradient_matches_finite_differences, enter, leave),
        cmocka_unit_test_setup_teardown(the_objective_is_the_penalised_error, enter, leave),
        cmocka_unit_test_setup_teardown(two_networks_tell_the_loss_of_eight, enter, leave),
        cmocka_unit_test_setup_teardown(a_series_is_judged_on_its_future_alone, enter, leave),
        cmocka_unit_test_setup_teardown(each_validation_row_is_held_out_from_two_members, enter,
                                        leave)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
