/* From a classifier's probabilities to a label, with or without a threshold. */
#include "core/argmax.h"
#include "evaluate/scores.h"

radial_status decision_check(radial_context *ctx, const radial_rbf *net, radial_decision decision) {
    size_t count = 0;
    size_t classes = radial_rbf_targets(net, &count)->level_count;
    if (classes == 0)
        return fail(ctx, RADIAL_INVALID, "only a classifier has a class and a threshold");
    if (decision.threshold < 0 || decision.threshold > 1)
        return fail(ctx, RADIAL_INVALID, "the threshold must be from 0 to 1, not %g",
                    decision.threshold);
    if (decision.positive == RADIAL_NO_CLASS && classes != 2)
        return fail(ctx, RADIAL_INVALID, "name the class: the network has %zu", classes);
    if (decision.positive != RADIAL_NO_CLASS && decision.positive >= classes)
        return fail(ctx, RADIAL_INVALID, "there is no class %zu: the network has %zu",
                    decision.positive + 1, classes);
    return RADIAL_OK;
}

size_t decide(radial_decision decision, double *probabilities, size_t classes) {
    if (!isnan(decision.threshold)) {
        if (probabilities[decision.positive] >= decision.threshold)
            return decision.positive;
        probabilities[decision.positive] = -1;
    }
    return argmax(probabilities, classes, 1);
}

/* A dataset that has each class in a row. */
static radial_status list_classes(radial_context *ctx, const radial_field *target,
                                  radial_dataset **out) {
    radial_column column = {target->name, RADIAL_FLOAT64, target->level_values};
    if (target->levels)
        column = (radial_column){target->name, RADIAL_TEXT, target->levels};
    TRY(NESTED(ctx, radial_dataset_copy(ctx, target->level_count, &column, 1, out)));
    return release_later(ctx, *out);
}

static radial_status decide_rows(radial_context *ctx, const radial_rbf *net,
                                 const radial_dataset *data, radial_decision decision,
                                 radial_dataset **out) {
    TRY(decision_check(ctx, net, decision));
    if (decision.positive == RADIAL_NO_CLASS || isnan(decision.threshold))
        return fail(ctx, RADIAL_INVALID, "a class and a threshold go together: give both");
    size_t count = 0;
    const radial_field *target = radial_rbf_targets(net, &count);
    size_t classes = target->level_count;
    size_t batch = batch_rows(data->rows, classes);
    double *probabilities = pool_raw(ctx, &ctx->scratch, batch * classes, sizeof *probabilities);
    size_t *decided = pool_raw(ctx, &ctx->scratch, data->rows, sizeof *decided);
    radial_dataset *labels = NULL;
    TRY(list_classes(ctx, target, &labels));
    for (size_t first = 0; first < data->rows; first += batch) {
        count = min_size(batch, data->rows - first);
        TRY(predict_rows(ctx, net, data, first, count, probabilities));
        for (size_t t = 0; t < count; t++)
            decided[first + t] = decide(decision, probabilities + t * classes, classes);
    }
    *out = dataset_select(ctx, labels, decided, data->rows);
    return ctx->status;
}

radial_status radial_rbf_decide(radial_context *ctx, const radial_rbf *net,
                                const radial_dataset *data, radial_decision decision,
                                radial_dataset **out) {
    return CALL_MAKING(ctx, out, decide_rows(ctx, net, data, decision, out));
}
