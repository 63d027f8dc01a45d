/* The parameters of an RBF network, and its outputs on a tile. */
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

/* Gives `net`, whose sizes are set, cleared arrays. */
radial_status network_allocate(radial_context *ctx, struct pool *pool, struct network *net);

/* A network in the form that tiles go through. */
struct layer {
    size_t units, d, outputs;
    enum basis basis;
    enum tail tail;
    double *scales, *offsets; /* units x d: q = |x * scales - offsets|^2 */
    double *weights;          /* outputs x units */
    double *bias;
    double *slopes; /* outputs x d */
};

/* For tiles that hold x - shift, where the slopes too apply to x - shift; `shift` may be NULL. */
radial_status layer_prepare(radial_context *ctx, struct pool *pool, const struct network *net,
                            const double *shift, struct layer *out);

/* Fills a column of `phi` for each of `count` units, and of dphi/dq unless `slopes` is NULL. */
void layer_activations(const struct layer *layer, enum isa isa, size_t first, size_t count,
                       const struct tile *tile, double *phi, double *slopes);

/* The units go through a few at a time, so that their activations stay in the nearest cache. */
enum { UNITS_AT_ONCE = 8, LAYER_WORK_COUNT = UNITS_AT_ONCE * TILE_STRIDE };
/* Fills a column of `out` for each output. */
void layer_outputs(const struct layer *layer, enum isa isa, const struct tile *tile, double *out,
                   double *work);
size_t layer_cost(const struct layer *layer);

#endif
