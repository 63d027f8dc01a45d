/*
 * Where noise swamps all that changes across a patch, more sites would help more than closer ones.
 * Averaging neighbours in small groups loses next to nothing there, and lets a patch reach farther.
 */
#ifndef RBF_INTERPOLATE_POOLING_H
#define RBF_INTERPOLATE_POOLING_H

#include "rbf/interpolate/patches.h"

/* Replaces patches by ones on pooled sites, for as long as there are enough sites to pool. */
radial_status pool_noise(struct fit *fit, const struct site_tree *tree,
                         const struct local_rules *rules, struct patches *patches);

#endif
