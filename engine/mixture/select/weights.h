/* Weights so unequal that a few rows would decide everything. */
#ifndef MIXTURE_SELECT_WEIGHTS_H
#define MIXTURE_SELECT_WEIGHTS_H

#include "core/fit.h"
#include "data/view.h"

/* Replaces such weights by their square root, or that root's, with a note. A root keeps the order
 * of the weights, and so the modes of a table of frequencies. */
radial_status temper_weights(struct fit *fit, struct view *view);

#endif
