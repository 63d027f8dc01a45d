/*
 * An interpolant is of no use until all its rows are solved for. So at the time limit the search
 * ends, and what must still be done gets a short grace; after that the fit fails.
 */
#ifndef RBF_INTERPOLATE_DEADLINE_H
#define RBF_INTERPOLATE_DEADLINE_H

#include "core/fit.h"

/* For tasks on any thread, which should then skip their work: the grace is over, or the fit has
 * been cancelled. The next deadline_poll fails. */
bool deadline_passed(const struct fit *fit);
/* As fit_poll, and fails once the grace is over. */
radial_status deadline_poll(struct fit *fit);
/* The same before work that cannot be interrupted: fails unless that many seconds remain. */
radial_status deadline_reserve(struct fit *fit, double seconds);
/* Whether time_limit, on_step or the limit on iterations has ended the search for settings. */
bool choosing_is_over(const struct fit *fit);

#endif
