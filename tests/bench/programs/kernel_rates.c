/* The speed on one thread of dgemm, and of the main kernels on a tile in cache. */
#include "core/blas.h"
#include "core/context.h"
#include "kernels/gaussian.h"
#include "kernels/moments.h"
#include "kernels/products.h"

#include <cblas.h>
#include <math.h>
#include <stdio.h>

enum { MOST = 1024, CELLS = MOST * MOST };

static _Alignas(64) double x[CELLS], y[CELLS], out[CELLS];
static enum isa isa;

/* Each does its work for d inputs and k components, and returns its multiply-adds. */
static size_t dgemm(size_t d, size_t k) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)k, MOST, (int)d, 1, x, (int)d, y,
                MOST, 0, out, MOST);
    return d * k * MOST;
}

static size_t combine(size_t d, size_t k) {
    products_kernels(isa)->combine(k, d, y, d, TILE_ROWS, x, false, out);
    return d * k * TILE_ROWS;
}

static size_t gram(size_t d, size_t k) {
    products_kernels(isa)->gram(d, k, TILE_ROWS, x, y, false, out, k);
    return d * k * TILE_ROWS;
}

static size_t distances(size_t d, size_t k) {
    products_kernels(isa)->distances(k, d, y, y + k * d, TILE_ROWS, x, out);
    return 2 * d * k * TILE_ROWS;
}

static size_t mahalanobis(size_t d, size_t k) {
    for (size_t j = 0; j < k; j++)
        gaussian_kernels(isa)->mahalanobis(d, y + j * d * d, y, TILE_ROWS, x, out);
    return d * (d + 3) / 2 * k * TILE_ROWS;
}

static size_t moments(size_t d, size_t k) {
    for (size_t j = 0; j < k; j++)
        moments_kernels(isa)->full(d, y, TILE_ROWS, x, y, 0, out + MOST, out + 2 * MOST + j * d * d,
                                   out + CELLS / 2);
    return d * (d + 3) / 2 * k * TILE_ROWS;
}

/* Seconds for each multiply-add. */
static void measure(const char *name, size_t (*run)(size_t d, size_t k), size_t d, size_t k) {
    double least = INFINITY;
    for (double end = radial_clock() + 0.3; radial_clock() < end;) {
        double started = radial_clock();
        double work = (double)run(d, k);
        least = fmin(least, (radial_clock() - started) / work);
    }
    printf("%s %g\n", name, least);
}

int main(void) {
    if (!blas_has_room()) /* which also learns how blas_enter can hold it to one thread */
        return 1;
    blas_enter();
    isa = isa_detect();
    for (size_t i = 0; i < CELLS; i++)
        x[i] = y[i] = 1 + sin((double)i) / 2;
    measure("dgemm", dgemm, MOST, MOST);
    measure("products", combine, 64, 64);
    measure("distances", distances, 16, 32);
    measure("Mahalanobis", mahalanobis, 32, 16);
    measure("Gram", gram, 64, 64);
    measure("moments", moments, 32, 16);
    return 0;
}
