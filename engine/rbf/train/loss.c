#include "rbf/train/loss.h"

#include "kernels/batch.h"

/* This much of each label goes to all classes, by their shares (label smoothing), so that no logit
 * grows without bound on rows that are never wrong. */
static const float SMOOTHING = 0.01F;
/* The latest batch's share of the estimate of the noise. */
static const float NOISE_UPDATE = 0.1F;

/* A class this far behind the likeliest adds nothing to the sum. */
static const double NEGLIGIBLE_LOGIT = 16;

static double mean_squared_error(const struct view *view, size_t row, size_t first, size_t count,
                                 const double *outputs) {
    double sum = 0;
    for (size_t o = first; o < first + count; o++) {
        double error = outputs[o] - gathered_cells(view, view->inputs + o)[row];
        sum += error * error;
    }
    return sum / (double)count;
}

static double log_loss(const struct view *view, size_t row, size_t first, size_t count,
                       const double *outputs) {
    double top = -INFINITY, sum = 0, own = 0;
    for (size_t o = first; o < first + count; o++) {
        top = outputs[o] > top ? outputs[o] : top;
        own += outputs[o] * gathered_cells(view, view->inputs + o)[row];
    }
    for (size_t o = first; o < first + count; o++)
        if (outputs[o] > top - NEGLIGIBLE_LOGIT)
            sum += outputs[o] < top ? expf((float)(outputs[o] - top)) : 1;
    return log(sum) + top - own;
}

static void differentiate_squared(enum isa isa, const struct loss_batch *b) {
    (void)isa;
    for (size_t o = 0; o < b->count; o++) {
        float *f = b->outputs + o * BATCH_STRIDE;
        const float *y = b->targets + o * BATCH_STRIDE;
        float precision = 1 / (b->baselines[o] + 1e-6F), squares = 0, weight = 1e-30F;
        for (size_t t = 0; t < b->rows; t++) {
            float error = f[t] - y[t];
            squares += b->weights[t] * error * error;
            weight += b->weights[t];
            f[t] = precision * b->weights[t] * error;
        }
        b->baselines[o] += NOISE_UPDATE * (squares / weight - b->baselines[o]);
    }
}

static void differentiate_softmax(enum isa isa, const struct loss_batch *b) {
    batch_kernels(isa)->softmax(b->count, b->rows, b->outputs);
    for (size_t o = 0; o < b->count; o++) {
        float *p = b->outputs + o * BATCH_STRIDE;
        float smoothed = SMOOTHING * b->baselines[o];
#pragma omp simd
        for (size_t t = 0; t < b->rows; t++)
            p[t] = b->weights[t] * (p[t] - smoothed);
    }
    for (size_t t = 0; t < b->rows; t++)
        b->outputs[(size_t)b->targets[t] * BATCH_STRIDE + t] -= b->weights[t] * (1 - SMOOTHING);
}

const struct loss squared_loss = {false, mean_squared_error, differentiate_squared};
const struct loss softmax_loss = {true, log_loss, differentiate_softmax};
const struct loss brier_loss = {true, mean_squared_error, NULL};
