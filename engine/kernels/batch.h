/*
 * Training on mini-batches, in single precision. As in a tile, the rows take the vector lanes: a
 * batch is stored one column after another, BATCH_STRIDE apart.
 */
#ifndef KERNELS_BATCH_H
#define KERNELS_BATCH_H

#include "core/isa.h"

#include <stddef.h>
#include <stdint.h>

enum {
    BATCH_ROWS = 128,
    BATCH_STRIDE = 144,   /* not a power of two, or all columns would fall in the same cache sets */
    BATCH_PADDING = 64,   /* row counts are multiples of this */
    SINGLES_PADDING = 16, /* and the lengths of vectors of parameters, of this */
    MOST_SEGMENTS = 32    /* of a piecewise linear function; they fit in a few registers */
};

/* A piecewise linear function of a place k + f, for f in [0, 1): starts[k] + f rises[k]. */
struct polyline {
    _Alignas(64) float starts[MOST_SEGMENTS], rises[MOST_SEGMENTS];
};

/* Entry (i, j) is at cells[i * down + j * across]. */
struct strided {
    const float *cells;
    size_t down, across;
};

/* What becomes of a sum s and the value v in its place: s, v + s, v s or exp(s). */
enum finish { FINISH_SET, FINISH_ADD, FINISH_SCALE, FINISH_EXP, FINISH_COUNT };

/* Units exp(-sum over a of (scale_a (z_a - centre_a))^2), with the unit as the last index. Their
 * exponents are linear in the columns z_a^2 for a < curved, z_a for a < d, and 1. The other inputs
 * take two values, so that z^2 = (low + high) z - low high. */
struct exponents {
    size_t units, curved, d;
    const float *low, *high;       /* d */
    const float *centers, *scales; /* d x units */
};

/* One step of Adam (Kingma and Ba 2015) on loss + penalties . values^2 / 2. */
struct adam {
    size_t count;
    const float *rates, *penalties;
    float *values, *gradient, *means, *squares;
    float *averages; /* of the values over recent steps (Polyak averaging) */
};

struct adam_step {
    float rate, momentum, memory; /* the last two are Adam's beta_1 and beta_2 */
    float averaging;              /* the new values' share of the averages */
};

struct batch_kernels {
    /* Turns the first `count` cells of the listed rows, which lie `width` apart, into columns. It
     * may read SINGLES_PADDING cells beyond them. */
    void (*load)(const float *cells, size_t width, const uint32_t *listed, size_t rows,
                 size_t count, float *out);
    /* Sets z = warp(places) and its square, and adds curve(places) to `sums`. */
    void (*warp)(const struct polyline *warp, const struct polyline *curve, size_t rows,
                 const float *places, float *z, float *squares, float *sums);
    /* Finishes out_i with the sum over j < n of c(i, j) x_j, for i < m. */
    void (*combine)(size_t m, size_t n, struct strided c, size_t rows, const float *x,
                    enum finish finish, float *out);
    /* out[i * stride + j] = the sum over rows of a_i b_j, for i < m and a padded count of j < n. */
    void (*gram)(size_t m, size_t n, size_t rows, const float *a, const float *b, float *out,
                 size_t stride);
    /* Replaces `count` columns by their softmax. */
    void (*softmax)(size_t count, size_t rows, float *values);
    /* out = factors exp(logs + shift), for a padded count. */
    void (*scaled_exp)(size_t count, const float *factors, const float *logs, float shift,
                       float *out);
    /* Gives the (curved + d + 1) x units coefficients of the exponents. */
    void (*expand)(const struct exponents *e, float *coefficients);
    /* From a gradient by those coefficients to the gradients by the centres and the scales. */
    void (*contract)(const struct exponents *e, const float *by_coefficients, float *by_centers,
                     float *by_scales);
    void (*adam)(const struct adam *adam, struct adam_step step);
};
DECLARE_KERNELS(batch)

#endif
