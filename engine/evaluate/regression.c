/* Squared and absolute errors, beside those of the rows' own mean. */
#include "evaluate/scores.h"

/* Of one target. Long sums keep 12 digits over any number of rows. */
struct errors {
    double mean;
    long double weight, squared, absolute, baseline_squared, baseline_absolute;
    size_t rows;
};

/* Summed about the first value, so that a constant target has exactly no variance. */
static radial_status find_mean(radial_context *ctx, const struct truth *truth, size_t target,
                               struct errors *errors) {
    double origin = NAN;
    long double sum = 0;
    long double weight = 0;
    for (size_t first = 0; first < truth->weighed.rows; first += TILE_ROWS) {
        double y[TILE_ROWS];
        double w[TILE_ROWS];
        size_t count = min_size(TILE_ROWS, truth->weighed.rows - first);
        TRY(truth_read(ctx, truth, target, first, count, y));
        rows_weights(&truth->weighed, first, count, w);
        for (size_t t = 0; t < count; t++)
            if (!isnan(y[t]) && w[t] > 0) {
                origin = isnan(origin) ? y[t] : origin;
                sum += w[t] * (y[t] - origin);
                weight += w[t];
                errors->rows++;
            }
    }
    errors->mean = origin + (double)(sum / weight);
    errors->weight = weight;
    return weight > 0 ? RADIAL_OK : fail_no_target(ctx, truth, target);
}

static radial_status add_tile(radial_context *ctx, const struct truth *truth, size_t target,
                              size_t first, size_t count, const double *predictions,
                              struct errors *errors) {
    double y[TILE_ROWS];
    double w[TILE_ROWS];
    TRY(truth_read(ctx, truth, target, first, count, y));
    rows_weights(&truth->weighed, first, count, w);
    double squared = 0;
    double absolute = 0;
    double baseline_squared = 0;
    double baseline_absolute = 0;
    for (size_t t = 0; t < count; t++) {
        if (isnan(y[t]) || w[t] == 0)
            continue;
        double error = predictions[t * truth->outputs + target] - y[t];
        double deviation = errors->mean - y[t];
        squared += w[t] * error * error;
        absolute += w[t] * fabs(error);
        baseline_squared += w[t] * deviation * deviation;
        baseline_absolute += w[t] * fabs(deviation);
    }
    errors->squared += squared;
    errors->absolute += absolute;
    errors->baseline_squared += baseline_squared;
    errors->baseline_absolute += baseline_absolute;
    return RADIAL_OK;
}

static void finish(const struct errors *errors, size_t targets, radial_assessment *out) {
    radial_rbf_scores *model = &out->model;
    radial_rbf_scores *baseline = &out->baseline;
    model->mse = model->mae = model->r2 = baseline->mse = baseline->mae = baseline->r2 = 0;
    double share = 1 / (double)targets;
    for (const struct errors *e = errors; e < errors + targets; e++) {
        bool varies = e->baseline_squared > 0;
        model->mse += share * (double)(e->squared / e->weight);
        model->mae += share * (double)(e->absolute / e->weight);
        model->r2 += share * (double)(varies ? 1 - e->squared / e->baseline_squared : !e->squared);
        baseline->mse += share * (double)(e->baseline_squared / e->weight);
        baseline->mae += share * (double)(e->baseline_absolute / e->weight);
        baseline->r2 += share * !varies;
        out->rows = e == errors ? e->rows : min_size(out->rows, e->rows);
    }
    model->rmse = sqrt(model->mse);
    baseline->rmse = sqrt(baseline->mse);
}

radial_status score_regression(radial_context *ctx, const radial_rbf *net,
                               const radial_dataset *data, const struct truth *truth,
                               radial_assessment *out) {
    size_t targets = truth->targets;
    size_t batch = batch_rows(data->rows, targets);
    struct errors *errors = SCRATCH(ctx, struct errors, targets);
    double *predictions = pool_raw(ctx, &ctx->scratch, batch * targets, sizeof *predictions);
    TRY(ctx->status);
    for (size_t o = 0; o < targets; o++)
        TRY(find_mean(ctx, truth, o, &errors[o]));
    for (size_t first = 0; first < data->rows; first += batch) {
        size_t count = min_size(batch, data->rows - first);
        TRY(predict_rows(ctx, net, data, first, count, predictions));
        for (size_t t = 0; t < count; t += TILE_ROWS)
            for (size_t o = 0; o < targets; o++)
                TRY(add_tile(ctx, truth, o, first + t, min_size(TILE_ROWS, count - t),
                             predictions + t * targets, &errors[o]));
    }
    finish(errors, targets, out);
    return RADIAL_OK;
}
