/* A network's scores on rows whose targets are known. */
#include "evaluate/scores.h"

static radial_status assess(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                            const radial_decision *given, radial_assessment *out,
                            double *confusion) {
    radial_decision decision = given ? *given : (radial_decision){RADIAL_NO_CLASS, NAN};
    struct truth truth;
    struct predictions predictions;
    *out = (radial_assessment){NO_SCORES, NO_SCORES, .positive = RADIAL_NO_CLASS};
    if (decision.positive != RADIAL_NO_CLASS || !isnan(decision.threshold))
        TRY(decision_check(ctx, net, decision));
    TRY(truth_open(ctx, net, data, &truth));
    TRY(predictions_open(ctx, net, data, &predictions));
    return truth.classes ? score_classes(ctx, &truth, &predictions, decision, out, confusion)
                         : score_regression(ctx, &truth, &predictions, out);
}

radial_status radial_rbf_assess(radial_context *ctx, const radial_rbf *net,
                                const radial_dataset *data, const radial_decision *decision,
                                radial_assessment *out, double *confusion) {
    return CALL(ctx, assess(ctx, net, data, decision, out, confusion));
}

radial_status radial_rbf_evaluate(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, radial_rbf_scores *out,
                                  double *confusion) {
    radial_assessment assessment;
    radial_status status = radial_rbf_assess(ctx, net, data, NULL, &assessment, confusion);
    *out = assessment.model;
    return status;
}
