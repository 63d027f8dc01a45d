/* The move that gives stray rows to a uniform background. */
#ifndef MIXTURE_SELECT_STRAYS_H
#define MIXTURE_SELECT_STRAYS_H

#include "mixture/select/candidate.h"

/* Makes an unfitted child with a background in place of the components that are very small or
 * hardly denser than it, or gives NULL if nothing suggests strays. `needed` is set if some were too
 * small to be clusters, whatever the score says. */
radial_status propose_background(struct search *s, const struct candidate *parent,
                                 struct candidate **out, bool *needed);

#endif
