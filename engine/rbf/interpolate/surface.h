/*
 * A surface of local interpolants, blended by a partition of unity:
 *
 *     s(u) = sum_p w_p(u) s_p(u) / sum_p w_p(u),    u = (x - origin) scales,
 *     s_p(u) = sum_j a_pj phi_p(|u - u_j| / width_p) + b_p + c_p . (u - u_first).
 *
 * Patch p has units on every site where w_p > 0, so s passes through the data if the s_p do.
 * A surface adds to the outputs of a network that has only a bias.
 */
#ifndef RBF_INTERPOLATE_SURFACE_H
#define RBF_INTERPOLATE_SURFACE_H

#include "radial/rbf.h"
#include "rbf/interpolate/partition.h"
#include "rbf/network.h"

struct patch {
    enum basis basis;
    double width, ridge;
};

/* The levels at which intervals are calibrated. */
enum { QUANTILES = 6 };
extern const double quantile_levels[QUANTILES];

struct surface {
    size_t d, outputs, site_count;
    size_t size, terms; /* of each patch: its slots, and the terms of its tail */
    double scales[PATCH_INPUTS];
    struct partition partition;
    double *sites;        /* site_count x d, as u */
    double *site_weights; /* a site's ridge is divided by this */
    struct patch *patches;
    uint32_t *members;  /* patches x size; a spare slot repeats the first, with weights of 0 */
    double *weights;    /* patches x outputs x patch_length: a, b and c */
    double *deviations; /* patches x outputs: the process's standard deviation, for kriging */
    double *quantiles;  /* outputs x QUANTILES: of errors over their kriging deviations */
    double inflation;   /* of the part of a kriging variance that is not noise */
    double *centers;    /* derived: the sites as x */
};

static inline size_t patch_length(size_t size, size_t d) {
    return size + 1 + d;
}

/* Gives cleared arrays to a surface whose sizes are set, those of its partition included. */
radial_status surface_allocate(radial_context *ctx, struct pool *pool, struct surface *surface);
/* After rbf_finish. The surface must be in the network's pool. */
radial_status rbf_set_surface(radial_context *ctx, radial_rbf *net, struct surface *surface);
/* Puts the sites in place of the units of the network that carries the surface. */
void surface_parameters(const struct surface *surface, radial_rbf_parameters *parameters);

/* One patch's values, and perhaps gradients, at u, for `count` outputs from `first` on. */
void patch_values(const struct surface *surface, enum isa isa, size_t patch, const double *u,
                  size_t first, size_t count, double *values, double *gradients);
/* Adds the surface at a tile's rows, given as x - origin, to a column of `out` for each output,
 * and to rows x outputs x d `gradients`. Either may be NULL. */
void surface_add_tile(const struct surface *surface, enum isa isa, const struct tile *tile,
                      double *out, double *gradients);
/* For radial_rbf_predict_row. */
void surface_add_row(const radial_rbf *net, const double *x, double *out);
/* Multiply-adds for a row; 0 for NULL. */
size_t surface_cost(const struct surface *surface);

/* Fills rows x outputs blended kriging deviations, for points that are given as u. */
radial_status surface_deviations(radial_context *ctx, const struct surface *surface,
                                 const double *points, size_t rows, double *out);
/* Fills columns[2 o] and columns[2 o + 1] with the lower and upper bounds of output o. */
radial_status surface_bounds(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                             double level, double **columns);

#endif
