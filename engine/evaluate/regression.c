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
        struct known tile;
        TRY(truth_read(ctx, truth, target, first, &tile));
        for (size_t t = 0; t < tile.count; t++)
            if (tile.weights[t] > 0) {
                origin = isnan(origin) ? tile.values[t] : origin;
                sum += tile.weights[t] * (tile.values[t] - origin);
                weight += tile.weights[t];
                errors->rows++;
            }
    }
    errors->mean = origin + (double)(sum / weight);
    errors->weight = weight;
    return weight > 0 ? RADIAL_OK : fail_no_target(ctx, truth, target);
}

static void add_tile(const struct known *tile, const double *outputs, size_t stride,
                     struct errors *errors) {
    double squared = 0;
    double absolute = 0;
    double baseline_squared = 0;
    double baseline_absolute = 0;
    for (size_t t = 0; t < tile->count; t++) {
        double weight = tile->weights[t];
        if (weight == 0)
            continue;
        double error = outputs[t * stride] - tile->values[t];
        double deviation = errors->mean - tile->values[t];
        squared += weight * error * error;
        absolute += weight * fabs(error);
        baseline_squared += weight * deviation * deviation;
        baseline_absolute += weight * fabs(deviation);
    }
    errors->squared += squared;
    errors->absolute += absolute;
    errors->baseline_squared += baseline_squared;
    errors->baseline_absolute += baseline_absolute;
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

radial_status score_regression(radial_context *ctx, const struct truth *truth,
                               struct predictions *predictions, radial_assessment *out) {
    struct errors *errors = SCRATCH(ctx, struct errors, truth->targets);
    TRY(ctx->status);
    for (size_t o = 0; o < truth->targets; o++)
        TRY(find_mean(ctx, truth, o, &errors[o]));
    for (size_t first = 0; first < truth->weighed.rows; first += TILE_ROWS) {
        const double *outputs = predictions_at(ctx, predictions, first);
        TRY(ctx->status);
        for (size_t o = 0; o < truth->targets; o++) {
            struct known tile;
            TRY(truth_read(ctx, truth, o, first, &tile));
            add_tile(&tile, outputs + o, truth->targets, &errors[o]);
        }
    }
    finish(errors, truth->targets, out);
    return RADIAL_OK;
}
