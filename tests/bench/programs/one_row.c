/* One row through a network of 32 units and 4 inputs: radial, and a plain loop on libm. */
#include "radial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { UNITS = 32, INPUTS = 4, ROWS = 1000, REPEATS = 300 };

static double centers[UNITS][INPUTS], widths[UNITS][INPUTS], weights[UNITS];
static double rates[UNITS]; /* the plain loop has one width a unit, and divides by nothing */
static double rows[ROWS][INPUTS];
static size_t allocations;

static void *allocate(void *user, size_t size) {
    (void)user;
    allocations++;
    return malloc(size);
}

static void release(void *user, void *block) {
    (void)user;
    free(block);
}

static void plain_row(const radial_rbf *net, const double *x, double *out) {
    (void)net;
    double sum = 0;
    for (int u = 0; u < UNITS; u++) {
        double distance = 0;
        for (int a = 0; a < INPUTS; a++)
            distance += (x[a] - centers[u][a]) * (x[a] - centers[u][a]);
        sum += weights[u] * exp(-rates[u] * distance);
    }
    *out = sum;
}

static double least_seconds(void (*predict)(const radial_rbf *, const double *, double *),
                            const radial_rbf *net, double *out) {
    double least = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double started = radial_clock();
        for (int i = 0; i < ROWS; i++)
            predict(net, rows[i], &out[i]);
        least = fmin(least, radial_clock() - started);
    }
    return least / ROWS;
}

int main(void) {
    for (int u = 0; u < UNITS; u++) {
        double width = 0.5 + drand48();
        rates[u] = 0.5 / (width * width);
        weights[u] = drand48() - 0.5;
        for (int a = 0; a < INPUTS; a++) {
            centers[u][a] = drand48();
            widths[u][a] = width;
        }
    }
    for (int i = 0; i < ROWS * INPUTS; i++)
        rows[i / INPUTS][i % INPUTS] = drand48();
    radial_context *ctx = radial_context_new(&(radial_allocator){allocate, release});
    radial_rbf_parameters parameters = {
        UNITS, INPUTS, 1, .centers = *centers, .widths = *widths, .weights = weights};
    radial_rbf *net;
    if (!ctx || radial_rbf_new(ctx, &parameters, &net) != RADIAL_OK)
        return 1;

    static double ours[ROWS], plain[ROWS];
    allocations = 0;
    printf("radial %g\n", least_seconds(radial_rbf_predict_row, net, ours));
    printf("plain %g\n", least_seconds(plain_row, net, plain));
    printf("allocations %zu\n", allocations);
    radial_rbf_release(net);
    radial_context_free(ctx);
    for (int i = 0; i < ROWS; i++)
        if (!(fabs(ours[i] - plain[i]) < 1e-12))
            return 1;
    return 0;
}
