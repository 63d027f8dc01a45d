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

/* As radial_rbf_warps. */
struct warps {
    size_t count;
    size_t *starts;
    double *knots;
    size_t *ends;
    double *shifts, *slopes;
};

/* y = bias + slopes x + the sum over units of weight phi(|(x - center) / width|), and the warps */
struct network {
    size_t units, d, outputs;
    enum basis basis;
    enum tail tail;
    double *centers, *widths; /* units x d */
    double *weights;          /* units x outputs */
    double *bias;             /* outputs; zeros without a tail */
    double *slopes;           /* d x outputs; zeros without a linear tail */
    struct warps warps;       /* they have the last units */
};

/* Gives `net`, whose sizes are set, cleared arrays. The weights, bias, slopes and the warps' slopes
 * lie end to end, as one matrix with a column for each output. The rest of the warps is copied. */
radial_status network_allocate(radial_context *ctx, struct pool *pool, struct network *net);
radial_status network_copy(radial_context *ctx, struct pool *pool, const struct network *net,
                           struct network *out);

/* The rows of that matrix. */
static inline size_t network_weight_rows(const struct network *net) {
    return net->units + 1 + (1 + net->warps.count) * net->d;
}

/* Roughly the mean squared slope along an input: through the tail, and through the units. */
double network_reliance(const struct network *net, size_t input);
/* Multiplies output o by factors[o]. */
void network_scale(struct network *net, const double *factors);
/* In scratch memory, the network that gives the sum of two. Only the second may have warps. */
radial_status network_add(radial_context *ctx, const struct network *a, const struct network *b,
                          struct network *out);

static inline size_t network_terms(const struct network *net) {
    return net->units + (net->tail >= TAIL_CONSTANT) + (net->tail == TAIL_LINEAR ? net->d : 0);
}

#endif
