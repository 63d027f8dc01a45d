/* Atoms: values that many rows share exactly in a column that is otherwise continuous, such as a
 * cap, a stuck sensor or 0 for "none". A Gaussian on one would have no bound to its likelihood. */
#ifndef MIXTURE_SELECT_ATOMS_H
#define MIXTURE_SELECT_ATOMS_H

#include "data/view.h"

#define RARE_ATOM 0.02 /* a share of the rows, below which they may be faults */

/* Makes the atoms of a gathered view missing, and gives their share of each input in `shares`.
 * Where that would leave too little, or take too long, it raises the input's floor so as to blur
 * them. */
radial_status hide_atoms(radial_context *ctx, struct view *view, double *shares, double *floors);

#endif
