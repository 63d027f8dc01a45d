/*
 * The small interpolation problems of a surface's patches. One is too small to fill the vectors,
 * so each lane holds a problem of its own: every array below has the lane as its last index.
 *
 * With G the Lagrange values of the tail's anchors, which take the first slots, and
 * H = K_:A - G K_AA / 2, the matrix that is factored is K - G H' - H G' = L L'.
 */
#ifndef KERNELS_PATCH_H
#define KERNELS_PATCH_H

#include "kernels/basis.h"

#include <stdint.h>

enum {
    PATCH_INPUTS = 4, /* the most */
    PATCH_TERMS = 1 + PATCH_INPUTS,
    PATCH_SIZE = 192, /* the most slots; their number is a multiple of TILE_PADDING */
    PATCH_HELD = 16   /* the last slots, whose leave-one-out errors come almost free */
};

/* On the diagonal, this makes a row drop out. */
static const double INERT = 1e100;

/* The multiquadric is negative definite on the weights that the tail allows. */
static inline double basis_sign(enum basis basis) {
    return basis == BASIS_MULTIQUADRIC ? -1 : 1;
}

struct patch_system {
    size_t size, d, terms;
    enum basis basis;
    double rates[MAX_LANES], ridges[MAX_LANES]; /* 1 / width^2, and the ridge at a weight of 1 */
    double *x;                                  /* d x size */
    double *noise;                              /* size: 1 / weight */
    double *inert;    /* size: so large at anchors and empty slots that they drop out; else 0 */
    double *lagrange; /* terms x size: G */
    /* Set by `factor`. */
    double *columns, *halves; /* terms x size: K_:A and H */
    double *lower;            /* patch_triangle(size): L */
    double *pivots;           /* size: 1 / L_ii */
};

/* Rows are stored in fours, each as long as the last of the four. */
static inline size_t patch_triangle(size_t size) {
    return size * (size + 4) / 2;
}

/* One patch at one point. */
struct patch_point {
    size_t size, d;
    enum basis basis;
    double rate;
    const double *sites;     /* any number x d */
    const uint32_t *members; /* size */
    const double *x;
};

struct patch_kernels {
    size_t lanes;
    /* Gives ln |L|, which is NaN in a lane whose matrix is not positive definite. */
    void (*factor)(const struct patch_system *system, double *log_determinants);
    /* Replaces y - G y_A by the units' weights a. Gives y'a, a'a, and for each anchor (K a)_A. */
    void (*solve)(const struct patch_system *system, double *y, double *energies, double *lengths,
                  double *at_anchors);
    /* The last PATCH_HELD entries of the diagonal of (L L')^-1. */
    void (*held_diagonal)(const struct patch_system *system, double *out);
    /* The kriging variance, for a process variance of 1, of a new observation at x, where the
     * Lagrange values are g. */
    void (*variance)(const struct patch_system *system, const double *x, const double *g,
                     double *out);
    /* For each of `count` rows of weights (the units', then a bias and slopes about the first
     * member): the value, and unless `gradients` is NULL its d derivatives. */
    void (*evaluate)(const struct patch_point *point, size_t count, const double *weights,
                     double *values, double *gradients);
};
DECLARE_KERNELS(patch)

#endif
