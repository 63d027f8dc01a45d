/* Gaussians cut a skewed cloud into a core and tails, and with few rows their seams prove nothing.
 * So the whole is compared with one Gaussian on logarithmic scales. */
#ifndef MIXTURE_SELECT_SKEW_H
#define MIXTURE_SELECT_SKEW_H

#include "mixture/select/candidate.h"

/* Makes one cluster of the best's if that Gaussian is the better density, and the clusters do not
 * stand apart on its scales either. */
radial_status merge_skewed_cloud(struct search *s);

#endif
