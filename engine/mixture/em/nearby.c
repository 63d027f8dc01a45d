#include "mixture/em/nearby.h"

#include "kernels/tails.h"

#include <math.h>
#include <string.h>

#define NEGLIGIBLE_LOG_ODDS 20.0
#define GAUSSIAN_DOF 1e6

enum {
    FEWEST_HALVED = 10, /* inputs */
    PATIENCE =
        8 /* by so many, a tile's failures to rule a component out may exceed the successes */
};

static radial_status prepare_head(radial_context *ctx, const struct components *c,
                                  struct density *out) {
    struct components head = {c->k, c->d / 2, .shared = c->shared};
    TRY(components_allocate(ctx, &ctx->scratch, &head));
    for (size_t j = 0; j < c->k; j++) {
        head.weights[j] = 1;
        memcpy(head.means + j * head.d, c->means + j * c->d, head.d * sizeof(double));
        for (size_t a = 0; a < head.d; a++)
            memcpy(covariance_of(&head, j) + a * head.d, covariance_of(c, j) + a * c->d,
                   head.d * sizeof(double));
    }
    TRY(density_prepare(ctx, &ctx->scratch, &head, NULL, out));
    return density_allow_single(ctx, &head, out);
}

radial_status nearby_prepare(radial_context *ctx, const struct components *c,
                             const struct density *density, double dof, const double *heights,
                             const double *offsets, double floor, struct nearby *out) {
    size_t d = c->d;
    double nu = dof > 0 ? dof : GAUSSIAN_DOF;
    double power = -2 / (nu + (double)d);
    *out = (struct nearby){density,
                           {0},
                           SCRATCH(ctx, double, c->k),
                           SCRATCH(ctx, double, c->k),
                           SCRATCH(ctx, double, (c->k * d)),
                           SCRATCH(ctx, double, c->k),
                           exp(-power * NEGLIGIBLE_LOG_ODDS),
                           nu * exp(power * floor)};
    double *roots = SCRATCH(ctx, double, d);
    TRY(ctx->status);
    for (size_t j = 0; j < c->k; j++) {
        out->shifts[j] = nu + (dof > 0 ? offsets[j] : 0);
        out->scales[j] = exp(power * heights[j]);
        out->spreads[j] = 1;
        for (size_t a = 0; a < d; a++)
            roots[a] = sqrt(out->precisions[j * d + a] = 1 / covariance_entry(c, j, a, a));
        for (size_t a = 0; a < d && !c->diagonal; a++) { /* Gershgorin's bound */
            double sum = 0;
            for (size_t b = 0; b < d; b++)
                sum += fabs(covariance_of(c, j)[a * d + b]) * roots[b];
            out->spreads[j] = fmax(out->spreads[j], sum * roots[a]);
        }
    }
    return c->diagonal || d < FEWEST_HALVED ? RADIAL_OK : prepare_head(ctx, c, &out->head);
}

/* The least that q_j can be within a box. */
static double least_distance(const struct nearby *n, size_t j, const double *middles,
                             const double *radii) {
    size_t d = n->density->d;
    const double *mean = n->density->means + j * n->density->width;
    const double *precisions = n->precisions + j * d;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t a = 0; a < d; a++) {
        double gap = fabs(mean[a] - middles[a]) - radii[a];
        gap = (gap + fabs(gap)) / 2;
        sum += gap * gap * precisions[a];
    }
    return sum / n->spreads[j];
}

/* First those whose mean lies about in the tile's box, which shows how remote its rows can be from
 * their best; then those of the rest that could come near that. */
size_t nearby_distances(const struct nearby *n, enum isa isa, const struct tile *tile,
                        uint32_t *list, double *q, double *work) {
    const struct tails_kernels *kernels = tails_kernels(isa);
    size_t d = n->density->d;
    size_t k = n->density->k;
    double *best = work;
    double *spare = best + TILE_STRIDE;
    double *columns = spare + TILE_STRIDE;
    struct density_rows rows = density_rows(n->density, isa, tile, columns);
    struct density_rows head_rows = density_rows(&n->head, isa, tile, columns + d * TILE_STRIDE);
    double *middles = columns + 2 * d * TILE_STRIDE;
    double *radii = middles + d;
    double *bounds = radii + d;
    for (size_t a = 0; a < d; a++)
        kernels->span(tile->rows, tile->x + a * TILE_STRIDE, &middles[a], &radii[a]);
    for (size_t t = 0; t < tile->padded; t++)
        best[t] = t < tile->rows ? n->ceiling : 0;
    for (size_t j = 0; j < k; j++)
        bounds[j] = least_distance(n, j, middles, radii);
    size_t count = 0;
    int patience = n->head.d > 0 ? PATIENCE : 0;
    double reach = INFINITY;
    for (int outer = 0; outer <= 1; outer++) {
        for (size_t j = 0; j < k; j++) {
            if ((bounds[j] > 1) != outer || (bounds[j] + n->shifts[j]) * n->scales[j] > reach)
                continue;
            double *own = q + count * TILE_STRIDE;
            if (outer && patience > 0) {
                density_measure(&n->head, isa, head_rows, j, own);
                bool near = kernels->compete(tile->padded, n->shifts[j], n->scales[j], n->ratio,
                                             own, memcpy(spare, best, tile->padded * sizeof *best));
                patience += near ? -1 : 1;
                if (!near)
                    continue;
            }
            density_measure(n->density, isa, rows, j, own);
            list[count] = (uint32_t)j;
            count +=
                kernels->compete(tile->padded, n->shifts[j], n->scales[j], n->ratio, own, best);
        }
        double middle = 0;
        kernels->span(tile->rows, best, &middle, &reach);
        reach = isfinite(middle) ? (middle + reach) * n->ratio : INFINITY;
    }
    if (count > 0)
        return count;
    density_measure(n->density, isa, rows, list[0] = 0, q);
    return 1;
}
