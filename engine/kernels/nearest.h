/* The two halves of a k-means pass. */
#ifndef KERNELS_NEAREST_H
#define KERNELS_NEAREST_H

#include "core/isa.h"
#include "kernels/tile.h"

#include <stdint.h>

/* Centres, for finding the nearest. Single precision settles nearly every row, at twice the speed;
 * a row that its rounding leaves in doubt is settled in double precision. */
struct screen {
    size_t k, d;
    double unit;          /* floats hold values times this, which keeps them in range */
    float rounding;       /* bounds the relative error of a sum of d products */
    const float *centres; /* k x d */
    const float *halves;  /* |centre|^2 / 2, less its greatest error */
    size_t lanes;         /* k, in whole vectors */
    const double *exact;  /* d x lanes */
};

enum { SCREEN_ROWS = 64 };

static inline size_t screen_work_count(const struct screen *screen) {
    return (screen->d + 4) * SCREEN_ROWS / 2 + screen->lanes;
}

struct nearest_kernels {
    /* For each of `count` listed rows (NULL: the first), gives the first nearest centre, and a
     * lower bound on how much farther the next is, times `unit`. Both have room for TILE_ROWS. */
    void (*label)(const struct screen *screen, size_t count, const uint32_t *list, const double *x,
                  uint32_t *labels, float *leads, double *work);
    /* For `count` row-major rows of `width`, a multiple of MAX_LANES, and z = x - its centre: adds
     * w to the centre's weight and w z to its shift. Returns the sum of w |z|^2. */
    double (*gather)(size_t width, const double *centres, size_t count, const double *x,
                     const double *w, const uint32_t *labels, double *weights, double *shifts);
    /* For seeding: lowers each q to at most `nearest`, and returns the sum of w q. */
    double (*lower)(size_t rows, const double *w, const double *nearest, double *q);
};
DECLARE_KERNELS(nearest)

#endif
