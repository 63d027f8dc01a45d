/*
 * Rules that learn from one row at a time. Each step waits for the last, so the units take the
 * vector lanes: they are stored in groups of MAX_LANES, field by field.
 */
#ifndef KERNELS_ONLINE_H
#define KERNELS_ONLINE_H

#include "core/isa.h"
#include "kernels/tile.h"

/* Where a unit's first field is, if each has `fields`. The others follow MAX_LANES apart. */
static inline size_t unit_place(size_t unit, size_t fields) {
    return unit / MAX_LANES * MAX_LANES * fields + unit % MAX_LANES;
}

/* A step waits on exchanges between lanes, which take longer in the widest vectors. */
static inline enum isa isa_for_units(enum isa isa, size_t k) {
    return isa == ISA_AVX512 && k <= MAX_LANES / 2 ? ISA_AVX2 : isa;
}

/* The rows to learn from, in order, and the share of the full rate at which to learn each. */
struct step_batch {
    size_t count;
    const double *const *rows;
    const double *decays;
};

/* A unit's fields are its centre, then its count of wins. */
struct competitors {
    size_t k, d;
    double *units;
    double rate, rival_rate;
    double win;   /* what a win adds to the count */
    double reach; /* a rival whose score is above this is pushed no further */
};

/* A component's fields are these, its mean, then A = B^-1 by rows, or only its diagonal. Those that
 * fill up the last group have A = I and the beta NO_COMPONENT. */
enum { BYY_BETA, BYY_LOG_DETERMINANT, BYY_MEAN };
#define NO_COMPONENT (-1e300)

struct byy_state {
    size_t k, d;
    bool diagonal;
    double *units;
    double rate, beta_rate; /* of the means and B; of beta */
    double clip;            /* the longest step, in the component's own units */
    double *work;           /* MAX_LANES byy_work_vectors */
};

static inline size_t byy_fields(size_t d, bool diagonal) {
    return BYY_MEAN + d + (diagonal ? d : d * d);
}

static inline size_t byy_work_vectors(size_t k, size_t d, bool diagonal) {
    return (k / MAX_LANES + 1) * (d + 3) + (diagonal ? 0 : d * (d + 2));
}

struct compete_kernels {
    /* The winner, whose wins x squared distance is least, moves towards each row and the
     * runner-up away. Returns the sum of the winners' squared distances. */
    double (*learn)(const struct competitors *units, const struct step_batch *batch);
};
DECLARE_KERNELS(compete)

struct byy_kernels {
    /* Climbs the gradient of each row's harmony. Returns the sum of those harmonies. */
    double (*learn)(const struct byy_state *units, const struct step_batch *batch);
};
DECLARE_KERNELS(byy)

#endif
