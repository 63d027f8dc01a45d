/* A network in the form that tiles go through. */
#ifndef RBF_LAYER_H
#define RBF_LAYER_H

#include "data/metric.h"
#include "rbf/network.h"

struct layer {
    size_t units, d, outputs;
    enum basis basis;
    enum tail tail;
    double *scales, *offsets; /* units x d: q = |x * scales - offsets|^2 */
    struct metric metric;
    /* Of Gaussian units with one output and no warps, if q can be multiplied out: log2 phi. */
    struct expansion exponents;
    double *weights; /* outputs x units */
    double *bias;
    double *slopes; /* outputs x d */
    /* Its knots are moved with the tiles, and its slopes are count x outputs x d. */
    struct warps warps;
    const struct surface *surface; /* adds to the outputs; may be NULL */
};

/* For tiles that hold x - shift, where the slopes too apply to x - shift; `shift` may be NULL. */
radial_status layer_prepare(radial_context *ctx, struct pool *pool, const struct network *net,
                            const double *shift, struct layer *out);

/* Fills a column of `phi` for each of `count` units, and of dphi/dq unless `slopes` is NULL. */
void layer_activations(const struct layer *layer, enum isa isa, size_t first, size_t count,
                       const struct tile *tile, double *phi, double *slopes);

/* Units that see the same inputs. */
struct layer_run {
    size_t first, end;
    struct tile tile; /* as they see it */
};

/* Run 0 has the plain units, and run i those of warp i - 1. The runs of a tile must be taken in
 * order, and leave the first UNITS_AT_ONCE columns of `work` free. Unless `out` is NULL, adds the
 * warp's slopes times its shifts to the outputs. */
struct layer_run layer_run(const struct layer *layer, enum isa isa, size_t run,
                           const struct tile *tile, double *out, double *work);

enum { UNITS_AT_ONCE = 64 };
/* The doubles that layer_outputs needs in `work`. */
size_t layer_work_count(const struct layer *layer);
/* Fills a column of `out` for each output. */
void layer_outputs(const struct layer *layer, enum isa isa, const struct tile *tile, double *out,
                   double *work);
size_t layer_cost(const struct layer *layer);

#endif
