/* Atoms: values that many rows share exactly in a column that is otherwise continuous, such as a
 * cap, a stuck sensor or 0 for "none". A Gaussian on one would have no bound to its likelihood. */
#ifndef MIXTURE_SELECT_ATOMS_H
#define MIXTURE_SELECT_ATOMS_H

#include "data/view.h"

/* Makes the atoms of a gathered view missing. `shares` receives the share of each input's cells
 * that were atoms. One that most rows share stays, for a floor to hide. */
radial_status mask_atoms(radial_context *ctx, struct view *view, double *shares);

#endif
