/* What follows from a mixture's parameters: marginals, conditionals and draws. */
#ifndef MIXTURE_INFER_DERIVE_H
#define MIXTURE_INFER_DERIVE_H

#include "mixture/components.h"

/* The marginal over `count` inputs, in the order given, in scratch memory. */
radial_status components_select(radial_context *ctx, const struct components *c,
                                const size_t *inputs, size_t count, struct components *out);
/* Replaces each covariance by L, where it is L L'; a diagonal one by its square roots. */
radial_status components_factorise(radial_context *ctx, struct components *c);
/* Turns `count` rows of standard normal draws into rows of component j, given the factors. */
void components_place(const struct components *factors, size_t j, size_t count, double *x);

#endif
