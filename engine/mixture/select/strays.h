/* The move that gives stray rows to a uniform background. */
#ifndef MIXTURE_SELECT_STRAYS_H
#define MIXTURE_SELECT_STRAYS_H

#include "mixture/select/candidate.h"

/* Makes an unfitted child with a background in place of the components that are too small to be
 * clusters, and sets `needed`; or else in place of those that are hardly denser than it. Gives NULL
 * if nothing suggests strays. */
radial_status propose_background(struct search *s, const struct candidate *parent,
                                 struct candidate **out, bool *needed);

#endif
