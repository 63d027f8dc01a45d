/* From a classifier's probabilities to a label, with or without a threshold. */
#include "core/argmax.h"
#include "core/options.h"
#include "evaluate/scores.h"

#include <stdlib.h>

const char *class_name(radial_context *ctx, const radial_field *target, size_t place) {
    return target->levels ? pool_format(ctx, &ctx->scratch, "%s", target->levels[place])
                          : pool_format(ctx, &ctx->scratch, "%.17g", target->level_values[place]);
}

static radial_status find_class(radial_context *ctx, const radial_rbf *net, const char *name,
                                size_t *out) {
    TRY(decision_check(ctx, net, (radial_decision){0, NAN}));
    const radial_field *target = first_target(net);
    char *end = NULL;
    double number = strtod(name, &end);
    for (*out = 0; !target->levels && end != name && !*end && *out < target->level_count; ++*out)
        if (target->level_values[*out] == number)
            return RADIAL_OK;
    const char **names = SCRATCH(ctx, const char *, target->level_count);
    for (size_t c = 0; names && c < target->level_count; c++)
        names[c] = class_name(ctx, target, c);
    TRY(ctx->status);
    return choose(ctx, "class", name, names, target->level_count, sizeof *names, out);
}

radial_status radial_rbf_class(radial_context *ctx, const radial_rbf *net, const char *name,
                               size_t *out) {
    return CALL(ctx, find_class(ctx, net, name, out));
}

radial_status decision_check(radial_context *ctx, const radial_rbf *net, radial_decision decision) {
    size_t classes = first_target(net)->level_count;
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

size_t decide(radial_decision decision, const double *probabilities, size_t classes) {
    if (isnan(decision.threshold))
        return argmax(probabilities, classes, 1);
    size_t positive = decision.positive;
    if (probabilities[positive] >= decision.threshold)
        return positive;
    size_t before = argmax(probabilities, positive, 1);
    size_t after = positive + 1 + argmax(probabilities + positive + 1, classes - positive - 1, 1);
    bool takes_after =
        positive == 0 || (after < classes && probabilities[after] > probabilities[before]);
    return takes_after ? after : before;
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
    struct predictions predictions;
    TRY(predictions_open(ctx, net, data, &predictions));
    size_t *decided = pool_raw(ctx, &ctx->scratch, data->rows, sizeof *decided);
    radial_dataset *labels = NULL;
    TRY(list_classes(ctx, first_target(net), &labels));
    for (size_t t = 0; t < data->rows; t++) {
        const double *probabilities = predictions_at(ctx, &predictions, t);
        TRY(ctx->status);
        decided[t] = decide(decision, probabilities, predictions.outputs);
    }
    *out = dataset_select(ctx, labels, decided, data->rows);
    return ctx->status;
}

radial_status radial_rbf_decide(radial_context *ctx, const radial_rbf *net,
                                const radial_dataset *data, radial_decision decision,
                                radial_dataset **out) {
    return CALL_MAKING(ctx, out, decide_rows(ctx, net, data, decision, out));
}
