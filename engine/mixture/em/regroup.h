/* Moving rows between components by their moments alone. */
#ifndef MIXTURE_EM_REGROUP_H
#define MIXTURE_EM_REGROUP_H

#include "mixture/em/moments.h"

static inline size_t scatter_size(const struct moments *m) {
    return m->diagonal ? m->d : m->d * m->d;
}

static inline double *scatter_of(const struct moments *m, size_t j) {
    return m->scatters + j * scatter_size(m);
}

/* The sum of squares of input `a` in component `j`. */
static inline double *squares_of(const struct moments *m, size_t j, size_t a) {
    return scatter_of(m, j) + (m->diagonal ? a : a * m->d + a);
}

/* Gives `m`, whose sizes and flag are set, cleared arrays. They also serve for fewer components. */
radial_status moments_allocate(radial_context *ctx, struct pool *pool, struct moments *m);

/* These set component `j` of `to`, or add to it, from component `i` of `from`. */
void moments_copy(struct moments *to, size_t j, const struct moments *from, size_t i);
void moments_join(struct moments *to, size_t j, const struct moments *from, size_t i);
/* Gives component `j` another count, with the same mean and covariance. */
void moments_recount(struct moments *m, size_t j, double count);
/* Adds a variance to each input of component `j`. */
void moments_blur(struct moments *m, size_t j, const double *variances);

#endif
