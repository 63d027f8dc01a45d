/* Cross-validation of a network: the means and deviations of its scores over the folds. */
#include "evaluate/scores.h"

enum { SCORE_COUNT = sizeof(radial_rbf_scores) / sizeof(double) };

/* Welford's sums for each score, over the folds that have it. */
struct moments {
    double counts[SCORE_COUNT], means[SCORE_COUNT], squares[SCORE_COUNT];
};

static void add_scores(struct moments *moments, radial_rbf_scores scores) {
    double values[SCORE_COUNT];
    memcpy(values, &scores, sizeof values);
    for (size_t i = 0; i < SCORE_COUNT; i++)
        if (!isnan(values[i])) {
            double deviation = values[i] - moments->means[i];
            moments->means[i] += deviation / ++moments->counts[i];
            moments->squares[i] += deviation * (values[i] - moments->means[i]);
        }
}

static radial_rbf_scores summarise(const struct moments *moments, bool as_sd) {
    double values[SCORE_COUNT];
    for (size_t i = 0; i < SCORE_COUNT; i++) {
        double count = moments->counts[i];
        double sd = count > 1 ? sqrt(moments->squares[i] / (count - 1)) : NAN;
        values[i] = as_sd ? sd : count > 0 ? moments->means[i] : NAN;
    }
    radial_rbf_scores scores;
    memcpy(&scores, values, sizeof scores);
    return scores;
}

static radial_status cross_validate(radial_context *ctx, const radial_dataset *data,
                                    const radial_rbf_options *fit, radial_fold_options folds,
                                    const char *positive, double threshold,
                                    radial_validation *out) {
    struct moments model = {0};
    struct moments baseline = {0};
    *out = (radial_validation){0};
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
            add_scores(&model, found.model);
            add_scores(&baseline, found.baseline);
            out->rows += found.rows;
            out->unscored += test->rows - scorable->rows;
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
    out->model = summarise(&model, false);
    out->sd = summarise(&model, true);
    out->baseline = summarise(&baseline, false);
    return RADIAL_OK;
}

radial_status radial_rbf_cross_validate(radial_context *ctx, const radial_dataset *data,
                                        const radial_rbf_options *fit,
                                        const radial_fold_options *folds, const char *positive,
                                        double threshold, radial_validation *out) {
    radial_fold_options chosen = folds ? *folds : radial_fold_defaults();
    return CALL(ctx, cross_validate(ctx, data, fit, chosen, positive, threshold, out));
}
