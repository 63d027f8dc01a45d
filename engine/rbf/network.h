/* The parameters of an RBF network. */
#ifndef RBF_NETWORK_H
#define RBF_NETWORK_H

#include "core/context.h"
#include "kernels/basis.h"

enum tail { TAIL_NONE, TAIL_CONSTANT, TAIL_LINEAR, TAIL_COUNT };

extern const struct basis_row {
    const char *name;
    enum tail least_tail; /* with less, interpolation may have no solution */
    bool has_width;       /* false where a width only rescales the weights */
} basis_rows[BASIS_COUNT];

extern const struct tail_row { const char *name; } tail_rows[TAIL_COUNT];

/* y = bias + slopes x + the sum over units of weight phi(|(x - center) / width|) */
struct network {
    size_t units, d, outputs;
    enum basis basis;
    enum tail tail;
    double *centers, *widths; /* units x d */
    double *weights;          /* units x outputs */
    double *bias;             /* outputs; zeros without a tail */
    double *slopes;           /* d x outputs; zeros without a linear tail */
};

/* Gives `net`, whose sizes are set, cleared arrays. The weights, bias and slopes lie end to end,
 * as one matrix with a row for each term. */
radial_status network_allocate(radial_context *ctx, struct pool *pool, struct network *net);

static inline size_t network_terms(const struct network *net) {
    return net->units + (net->tail >= TAIL_CONSTANT) + (net->tail == TAIL_LINEAR ? net->d : 0);
}

#endif
