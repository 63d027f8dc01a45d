/* The ways to change a candidate's size, each with a guess at its gain in score. */
#ifndef MIXTURE_SELECT_MOVES_H
#define MIXTURE_SELECT_MOVES_H

#include "mixture/select/candidate.h"
#include "mixture/select/cut.h"

struct move {
    double gain;
    bool promising;
    size_t component;
    struct pieces pieces; /* of a split */
    size_t heir;          /* of a removal: the neighbour that takes the rows over */
    bool merges;          /* and fits them, rather than staying as it is */
};

/* In scratch memory, the promising ones first, and otherwise by their gain. */
struct moves {
    struct move *list;
    size_t count, promising;
};

/* Sets component j of `out` to the moments of piece i. */
radial_status piece_moments(struct search *s, const struct pieces *pieces, size_t i,
                            struct moments *out, size_t j);

radial_status propose_splits(struct search *s, const struct candidate *c, struct moves *out);
radial_status propose_removals(struct search *s, const struct candidate *c, struct moves *out);

/* Each makes an unfitted child by some consecutive moves. */
radial_status apply_splits(struct search *s, const struct candidate *parent,
                           const struct move *moves, size_t count, struct candidate **out);
/* This skips those that clash with earlier ones, and stops at `least` components. */
radial_status apply_removals(struct search *s, const struct candidate *parent,
                             const struct move *moves, size_t count, size_t least,
                             struct candidate **out);

/* Makes an unfitted child with a background in place of the components that are too small to be
 * clusters, and sets `needed`; or else in place of those that are hardly denser than it. Gives NULL
 * if nothing suggests strays. */
radial_status propose_background(struct search *s, const struct candidate *parent,
                                 struct candidate **out, bool *needed);

#endif
