/*
 * What the rows between two components say of them: are they pieces of one shape, or two clusters?
 *
 * Gaussians thin out towards each other just as their parameters predict. Pieces of a shape do not:
 * their rows run on across the seam, each piece is flat along the shape, and they
 * lie end to end. Each of these gives a log-likelihood ratio, and
 *
 *     shape = level + 0.6 flatness + 2 alignment + 2,
 *
 * with the terms bounded, so that none but the first can outweigh the rest. The weights are those
 * of a logistic regression on generated shapes and overlapping Gaussians, rounded.
 */
#ifndef MIXTURE_SELECT_SEAM_H
#define MIXTURE_SELECT_SEAM_H

#include "mixture/select/pair.h"

struct seam {
    size_t sides[2];
    double shape; /* the log odds of one shape against two Gaussians */
    double dip;   /* the evidence for a dip between the sides; infinite if they do not touch */
};

/* A quick test, which no two that touch fail. */
bool may_touch(const struct components *model, size_t first, size_t second);
/* Completes a seam whose sides are set. */
radial_status seam_examine(radial_context *ctx, struct pair *p, const struct subsample *sample,
                           const struct partition *partition, struct seam *seam);

#endif
