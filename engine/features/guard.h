/* Guarding a model's inputs against missing and gross cells, in training and in new rows. */
#ifndef FEATURES_GUARD_H
#define FEATURES_GUARD_H

#include "features/inputs.h"
#include "features/survey.h"

bool deserves_a_flag(size_t rows, size_t missing);
/* Sets bounds that shut out gross cells, and may add flags for missing ones. Sets `changed` if the
 * table's view is then out of date. `surveys` is NULL where the fields are an earlier model's. */
radial_status guard_fields(struct fit *fit, const struct training_table *table,
                           const struct survey *surveys, bool adds_flags, bool *changed);

/* How far a model follows a new number, as a multiple of its field's `far` span. Further out, the
 * number is more likely a slip than a fact, and is taken as missing. A curve is followed for 4 or 5
 * ranges of the training rows, a line for about 30, and a line without noise for ever. */
enum reach { REACH_OF_A_LAW = 0, REACH_OF_A_CURVE = 1, REACH_OF_A_LINE = 7 };

/* Sets or widens the fields' `far` spans, and may give them the reach of a line. */
radial_status mark_far(radial_context *ctx, const struct training_table *table, bool gives_reach);
/* Changes that of the fields whose reach is limited. False if there are none. */
bool set_reach(struct schema inputs, enum reach reach);

#endif
