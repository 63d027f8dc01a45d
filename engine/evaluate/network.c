/* A network's errors on rows whose targets are known. */
#include "data/profile.h"
#include "data/sweep.h"
#include "radial/evaluate.h"
#include "rbf/model.h"

struct evaluation {
    const struct layer *layer;
    enum isa isa;
};

/* The sums for each target. */
enum { WEIGHT, SQUARED, ABSOLUTE, ERROR_SUMS };

static void regression_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct evaluation *e = job;
    double *out = work + layer_work_count(e->layer);
    layer_outputs(e->layer, e->isa, tile, out, work);
    for (size_t o = 0; o < e->layer->outputs; o++, sums += ERROR_SUMS)
        for (size_t t = 0, i = o * TILE_STRIDE; t < tile->rows; t++, i++) {
            if (isnan(tile->y[i]) || tile->w[t] == 0)
                continue;
            double error = out[i] - tile->y[i];
            sums[WEIGHT] += tile->w[t];
            sums[SQUARED] += tile->w[t] * error * error;
            sums[ABSOLUTE] += tile->w[t] * fabs(error);
        }
}

/* The sums: the true x predicted weights, then the loss. */
static void classification_tile(const void *job, const struct tile *tile, double *sums,
                                double *work) {
    const struct evaluation *e = job;
    size_t classes = e->layer->outputs;
    double *out = work + layer_work_count(e->layer);
    layer_outputs(e->layer, e->isa, tile, out, work);
    size_t cell[TILE_ROWS];
    for (size_t t = 0; t < tile->rows; t++) {
        size_t truth = 0;
        size_t guess = 0;
        for (size_t c = 1; c < classes; c++) {
            truth = tile->y[c * TILE_STRIDE + t] == 1 ? c : truth;
            guess = out[c * TILE_STRIDE + t] > out[guess * TILE_STRIDE + t] ? c : guess;
        }
        cell[t] = truth * classes + guess;
        work[TILE_STRIDE + t] = out[truth * TILE_STRIDE + t];
    }
    basis_kernels(e->isa)->softmax(classes, tile->padded, out, work);
    for (size_t t = 0; t < tile->rows; t++)
        if (!isnan(tile->y[t])) {
            sums[cell[t]] += tile->w[t];
            sums[classes * classes] += tile->w[t] * (work[t] - work[TILE_STRIDE + t]);
        }
}

static radial_status fail_no_target(radial_context *ctx, const struct feature *target) {
    return fail(ctx, RADIAL_INVALID, "no row has a value of the target '%.100s'",
                target->column->name);
}

static radial_status score_regression(radial_context *ctx, const struct view *view,
                                      const double *sums, radial_rbf_scores *out) {
    struct view targets = *view;
    targets.features += view->inputs;
    targets.inputs = 0;
    struct profile *profiles = NULL;
    TRY(view_profile(ctx, &targets, &profiles));
    *out = (radial_rbf_scores){.accuracy = NAN, .log_loss = NAN};
    double share = 1 / (double)view->targets;
    for (size_t o = 0; o < view->targets; o++, sums += ERROR_SUMS) {
        if (sums[WEIGHT] == 0)
            return fail_no_target(ctx, &targets.features[o]);
        double mse = sums[SQUARED] / sums[WEIGHT];
        out->mse += share * mse;
        out->mae += share * sums[ABSOLUTE] / sums[WEIGHT];
        out->r2 += share * (profiles[o].variance > 0 ? 1 - mse / profiles[o].variance : mse == 0);
    }
    out->rmse = sqrt(out->mse);
    return RADIAL_OK;
}

static radial_status score_classes(radial_context *ctx, const struct view *view, const double *sums,
                                   radial_rbf_scores *out, double *confusion) {
    size_t classes = view->targets;
    double total = 0;
    double right = 0;
    for (size_t i = 0; i < classes * classes; i++) {
        total += sums[i];
        right += i % (classes + 1) == 0 ? sums[i] : 0;
        if (confusion)
            confusion[i] = sums[i];
    }
    if (total == 0)
        return fail_no_target(ctx, &view->features[view->inputs]);
    *out = (radial_rbf_scores){NAN, NAN, NAN, NAN, right / total, sums[classes * classes] / total};
    return RADIAL_OK;
}

static radial_status evaluate(radial_context *ctx, const radial_rbf *net,
                              const radial_dataset *data, radial_rbf_scores *out,
                              double *confusion) {
    size_t outputs = net->layer.outputs;
    bool classifies = rbf_classifies(net);
    if (data->rows == 0)
        return fail(ctx, RADIAL_INVALID, "the dataset is empty: it has no rows");
    struct view view;
    TRY(rbf_view(ctx, net, data, outputs, &view));
    TRY(schema_features(ctx, net->targets, data, RADIAL_TARGET, view.features + view.inputs));
    TRY(view_weigh(ctx, data, &view));
    struct sweep pass = {&view,
                         classifies ? classification_tile : regression_tile,
                         &(struct evaluation){&net->layer, ctx->isa},
                         .sum_count = classifies ? outputs * outputs + 1 : outputs * ERROR_SUMS,
                         .work_count = layer_work_count(&net->layer) + outputs * TILE_STRIDE,
                         .cost = layer_cost(&net->layer) + 32 * outputs};
    double *sums = SCRATCH(ctx, double, pass.sum_count);
    TRY(sweep(ctx, &pass, sums));
    return classifies ? score_classes(ctx, &view, sums, out, confusion)
                      : score_regression(ctx, &view, sums, out);
}

radial_status radial_rbf_evaluate(radial_context *ctx, const radial_rbf *net,
                                  const radial_dataset *data, radial_rbf_scores *out,
                                  double *confusion) {
    return CALL(ctx, evaluate(ctx, net, data, out, confusion));
}
