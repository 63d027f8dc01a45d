/* The passes of a batch through a learner, forward and back. */
#include "rbf/warped/learner.h"

#include <string.h>

/* Of a batch. The warps and curves have few parameters but cost a third of a step, so their
 * gradient is estimated from these alone. */
enum { WARP_ROWS = BATCH_PADDING };

/* The gradient by where z and the curve start on one segment, and by how they rise. */
typedef float segment __attribute__((vector_size(4 * sizeof(float))));
enum { Z_START, Z_RISE, CURVE_START, CURVE_RISE };

static struct exponents exponents_of(const struct layout *l, const float *values) {
    return (struct exponents){l->padded_units, l->axes.curved, l->axes.d,         l->axes.low,
                              l->axes.high,    values,         values + l->scales};
}

/* Of a curve's rises, so that the whole curve has the same prior with any number of segments. */
static float curve_gain(const struct layout *l, size_t axis) {
    return l->has_curves ? 1 / sqrtf((float)l->axes.segments[axis]) : 0;
}

/* Sums the rises, so that the line's mean over the rows is 0. */
static void integrate(const float *passed, struct polyline *line) {
    float start = 0;
#pragma omp simd reduction(- : start)
    for (size_t k = 0; k < MOST_SEGMENTS; k++)
        start -= line->rises[k] * passed[k];
    for (size_t k = 0; k < MOST_SEGMENTS; start += line->rises[k++])
        line->starts[k] = start;
}

void learner_tabulate(const struct layout *l, const float *values, struct lines *lines) {
    for (size_t a = 0, first = 0; a < l->axes.curved; a++, first += MOST_SEGMENTS) {
        batch_kernels(l->isa)->scaled_exp(MOST_SEGMENTS, l->axes.rises + first,
                                          values + l->log_rises + first, values[l->log_gains + a],
                                          lines[a].z.rises);
        float gain = curve_gain(l, a);
#pragma omp simd
        for (size_t k = 0; k < MOST_SEGMENTS; k++)
            lines[a].curve.rises[k] = gain * values[l->curves + first + k];
        integrate(l->axes.passed + first, &lines[a].z);
        integrate(l->axes.passed + first, &lines[a].curve);
    }
}

/* Adds each row's gradients by z and by the curve to the segment that it lies in. */
static void scatter(const struct layout *l, size_t axis, const struct workspace *w, segment *by) {
    size_t own = axis * BATCH_STRIDE, linear = own + l->axes.curved * BATCH_STRIDE;
    for (size_t t = 0; t < WARP_ROWS; t++) {
        int k = (int)w->places[own + t];
        float part = w->places[own + t] - (float)k, by_curve = w->outputs[t];
        float by_z = w->by_powers[linear + t] + 2 * w->powers[linear + t] * w->by_powers[own + t];
        by[k] += (segment){by_z, by_z, by_curve, by_curve} * (segment){1, part, 1, part};
    }
}

/* The reverse of learner_tabulate. A rise lifts the starts of all later segments, and the mean. */
static void untabulate(const struct layout *l, const struct workspace *w) {
    for (size_t a = 0, first = 0; a < l->axes.curved; a++, first += MOST_SEGMENTS) {
        float gain = curve_gain(l, a), by_gain = 0, whole = (float)l->batch / WARP_ROWS;
        segment by[MOST_SEGMENTS] = {0}, total = {0}, later = {0};
        scatter(l, a, w, by);
        for (size_t k = 0; k < l->axes.segments[a]; k++)
            total += by[k];
        for (size_t k = l->axes.segments[a]; k-- > 0; later += by[k]) {
            segment lift = later - total * l->axes.passed[first + k];
            by_gain += w->gradient[l->log_rises + first + k] =
                (by[k][Z_RISE] + lift[Z_START]) * whole * w->lines[a].z.rises[k];
            w->gradient[l->curves + first + k] =
                (by[k][CURVE_RISE] + lift[CURVE_START]) * whole * gain;
        }
        w->gradient[l->log_gains + a] = by_gain;
    }
}

static void prepare(const struct layout *l, const float *values, const struct workspace *w) {
    struct exponents exponents = exponents_of(l, values);
    learner_tabulate(l, values, w->lines);
    batch_kernels(l->isa)->expand(&exponents, w->coefficients);
}

static void forward(const struct layout *l, const float *values, const float *cells,
                    const uint32_t *rows, const struct workspace *w) {
    const struct batch_kernels *kernels = batch_kernels(l->isa);
    size_t curved = l->axes.curved, d = l->axes.d, powers = curved + d + 1, width = l->axes.width;
    float *z = w->powers + curved * BATCH_STRIDE;
    memset(w->outputs, 0, l->columns * BATCH_STRIDE * sizeof(float));
    kernels->load(cells, width, rows, l->batch, curved, w->places);
    kernels->load(cells + curved, width, rows, l->batch, d - curved, z + curved * BATCH_STRIDE);
    kernels->load(cells + d, width, rows, l->batch, l->axes.targets + 1,
                  w->targets); /* and weights */
    kernels->load(cells + width - l->axes.offsets, width, rows, l->batch, l->axes.offsets,
                  w->outputs);
    for (size_t a = 0, i = 0; a < curved; a++, i += BATCH_STRIDE)
        kernels->warp(&w->lines[a].z, &w->lines[a].curve, l->batch, w->places + i, z + i,
                      w->powers + i, w->outputs);
    kernels->combine(l->units, powers, (struct strided){w->coefficients, 1, l->padded_units},
                     l->batch, w->powers, FINISH_EXP, w->powers + powers * BATCH_STRIDE);
    kernels->combine(l->outputs, l->axes.d + 1 + l->units,
                     (struct strided){values + l->weights, l->padded_terms, 1}, l->batch, z,
                     FINISH_ADD, w->outputs);
}

void learner_gradient(const struct learner *learner, const float *cells, const uint32_t *rows,
                      const struct workspace *w) {
    const struct layout *l = learner->layout;
    const struct batch_kernels *kernels = batch_kernels(l->isa);
    const float *values = learner->adam.values, *weights = values + l->weights;
    struct exponents exponents = exponents_of(l, values);
    size_t curved = l->axes.curved, d = l->axes.d, powers = curved + d + 1;
    float *errors = w->outputs, *units = w->powers + powers * BATCH_STRIDE;

    prepare(l, values, w);
    forward(l, values, cells, rows, w);
    l->loss->differentiate(l->isa, &(struct loss_batch){l->batch, l->columns, w->targets,
                                                        w->targets + l->axes.targets * BATCH_STRIDE,
                                                        errors, learner->baselines});
    kernels->gram(l->outputs, l->padded_terms, l->batch, errors, w->powers + curved * BATCH_STRIDE,
                  w->gradient + l->weights, l->padded_terms);
    /* The units' columns now become the gradients by their exponents. */
    kernels->combine(l->units, l->outputs, (struct strided){weights + d + 1, 1, l->padded_terms},
                     l->batch, errors, FINISH_SCALE, units);
    kernels->gram(powers, l->padded_units, l->batch, w->powers, units, w->by_coefficients,
                  l->padded_units);
    kernels->contract(&exponents, w->by_coefficients, w->gradient, w->gradient + l->scales);
    kernels->combine(2 * curved, l->units, (struct strided){w->coefficients, l->padded_units, 1},
                     WARP_ROWS, units, FINISH_SET, w->by_powers);
    kernels->combine(curved, l->outputs, (struct strided){weights, 1, l->padded_terms}, WARP_ROWS,
                     errors, FINISH_ADD, w->by_powers + curved * BATCH_STRIDE);
    untabulate(l, w);
}

void learner_step(struct learner *learner, const float *cells, const uint32_t *rows, double factor,
                  const struct workspace *work) {
    double steps = (double)++learner->steps;
    double rate = factor * fmin(1, steps / WARM_UP_STEPS) * sqrt(1 - pow(MEMORY, steps)) /
                  (1 - pow(MOMENTUM, steps));
    learner_gradient(learner, cells, rows, work);
    learner->adam.gradient = work->gradient;
    batch_kernels(learner->layout->isa)
        ->adam(&learner->adam, (struct adam_step){(float)rate, (float)MOMENTUM, (float)MEMORY,
                                                  (float)(1 / (1 + AVERAGED_PART * steps))});
}

void learner_outputs(const struct layout *l, const float *values, const float *cells, size_t count,
                     const struct workspace *work, double *out) {
    uint32_t rows[BATCH_ROWS];
    prepare(l, values, work);
    for (size_t first = 0; first < count; first += l->batch) {
        size_t size = min_size(l->batch, count - first);
        for (size_t t = 0; t < l->batch; t++)
            rows[t] = (uint32_t)(first + min_size(t, size - 1));
        forward(l, values, cells, rows, work);
        for (size_t t = 0; t < size; t++)
            for (size_t o = 0; o < l->columns; o++)
                *out++ = work->outputs[o * BATCH_STRIDE + t];
    }
}
