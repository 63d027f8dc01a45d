/*
 * The null law of the log density, or level: the share of a mixture's own rows that lie below it.
 *
 * A row drawn from component j has the own level peak_j - q / 2, with q chi-squared, so the
 * distribution of own levels is known exactly. The row's true level is higher by what the other
 * components add. Matching the quantiles of both levels over the same draws gives the drop from one
 * to the other. It is zero where components are apart and varies slowly elsewhere, so few draws
 * settle it, and the exact form still supplies the far tail.
 */
#ifndef MIXTURE_INFER_NULL_LAW_H
#define MIXTURE_INFER_NULL_LAW_H

#include "mixture/model.h"

struct null_law {
    size_t k, d; /* d counts the inputs that are present and vary */
    const double *weights;
    double *peaks;
    size_t knots;
    double *levels, *drops; /* at each knot; the levels ascend */
    uint64_t pattern;
    const struct null_law *next; /* among those that the mixture keeps */
};

/* For rows that lack the inputs marked `missing`, of which `pattern` is a hash, and whose constant
 * inputs are muted. Complete rows have NULL and 0. Lasts at least as long as scratch memory. */
radial_status null_law_find(radial_context *ctx, const radial_mixture *mix, uint64_t pattern,
                            const bool *missing, struct null_law *out);

/* Replaces levels by probabilities. The array must have room for a multiple of MAX_LANES. */
void null_law_apply(const struct null_law *law, enum isa isa, size_t count, double *levels);

#endif
