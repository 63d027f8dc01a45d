/* Cross-validation of a network: the means of its scores over the folds. */
#include "evaluate/scores.h"

enum { SCORE_COUNT = sizeof(radial_rbf_scores) / sizeof(double) };

/* Each score's mean is over the folds that have it, which `counts` counts. */
static void add_to_mean(radial_rbf_scores *mean, double *counts, radial_rbf_scores scores) {
    double means[SCORE_COUNT];
    double values[SCORE_COUNT];
    memcpy(means, mean, sizeof means);
    memcpy(values, &scores, sizeof values);
    for (size_t i = 0; i < SCORE_COUNT; i++)
        if (!isnan(values[i]))
            means[i] = ++counts[i] == 1 ? values[i] : means[i] + (values[i] - means[i]) / counts[i];
    memcpy(mean, means, sizeof means);
}

static radial_status cross_validate(radial_context *ctx, const radial_dataset *data,
                                    const radial_rbf_options *fit, radial_fold_options folds,
                                    const char *positive, double threshold,
                                    radial_assessment *out) {
    double counts[2][SCORE_COUNT] = {0};
    *out = (radial_assessment){NO_SCORES, NO_SCORES, .positive = RADIAL_NO_CLASS};
    for (size_t fold = 0; fold < radial_fold_count(&folds); fold++) {
        radial_dataset *train = NULL;
        radial_dataset *test = NULL;
        radial_dataset *scorable = NULL;
        radial_rbf *net = NULL;
        radial_decision decision = {RADIAL_NO_CLASS, threshold};
        radial_assessment found = {0};
        NESTED(ctx, radial_validation_fold(ctx, data, &folds, fold, &train, &test));
        NESTED(ctx, radial_rbf_fit(ctx, train, fit, &net));
        NESTED(ctx, radial_rbf_scorable(ctx, net, test, &scorable));
        if (positive)
            NESTED(ctx, radial_rbf_class(ctx, net, positive, &decision.positive));
        NESTED(ctx, radial_rbf_assess(ctx, net, scorable, &decision, &found, NULL));
        if (ctx->status == RADIAL_OK) {
            add_to_mean(&out->model, counts[0], found.model);
            add_to_mean(&out->baseline, counts[1], found.baseline);
            out->rows += found.rows;
            out->positive = found.positive;
            /* By name, since a rare class may be missing from another fold's network. */
            if (!positive && found.positive != RADIAL_NO_CLASS)
                positive = class_name(ctx, first_target(net), found.positive);
        }
        radial_dataset_release(train);
        radial_dataset_release(test);
        radial_dataset_release(scorable);
        radial_rbf_release(net);
        TRY(ctx->status);
    }
    return RADIAL_OK;
}

radial_status radial_rbf_cross_validate(radial_context *ctx, const radial_dataset *data,
                                        const radial_rbf_options *fit,
                                        const radial_fold_options *folds, const char *positive,
                                        double threshold, radial_assessment *out) {
    radial_fold_options chosen = folds ? *folds : radial_fold_defaults();
    return CALL(ctx, cross_validate(ctx, data, fit, chosen, positive, threshold, out));
}
