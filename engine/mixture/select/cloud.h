/* Gaussians cut a box into halves and a skewed cloud into a core and tails, and with few rows their
 * seams prove nothing. So the whole sample is compared with those two simple clouds. */
#ifndef MIXTURE_SELECT_CLOUD_H
#define MIXTURE_SELECT_CLOUD_H

#include "mixture/select/candidate.h"

/* Whether one uniform box, or one Gaussian on logarithmic scales, explains the rows better than the
 * best does, and the rows show no structure against it. The best must have been linked. */
radial_status test_one_cloud(struct search *s, bool *is_one);

#endif
