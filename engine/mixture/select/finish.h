/* From the search's best candidate to the model that is returned, in the order of these calls. */
#ifndef MIXTURE_SELECT_FINISH_H
#define MIXTURE_SELECT_FINISH_H

#include "mixture/select/candidate.h"

/* Gives each component the moments of its rows as they were given, and a floor that keeps it from
 * shrinking onto an atom. */
radial_status restore_rows(struct search *s, struct em *em);
/* Turns from the sample to all the rows, if there is time. With many components, it pays to sort
 * them in space as the sample's are. */
radial_status take_all_rows(struct search *s, struct em *em);
/* The last M-step gives each component the plain mean and covariance of its rows: the tails and the
 * noise have only helped to say which rows those are. */
radial_status last_step(struct mixture_job *job, bool tempered, struct em *em);
/* Adds the background to the model, as the Gaussian with the mean and variances of its box. */
radial_status add_background(struct mixture_job *job, struct em *em);

/* Notes the columns in which a variance is at its floor, but for flags and the like. */
void note_floors(struct mixture_job *job, const struct components *c, const double *floors);

#endif
