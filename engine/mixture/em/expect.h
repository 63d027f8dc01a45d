/* The E-step. */
#ifndef MIXTURE_EM_EXPECT_H
#define MIXTURE_EM_EXPECT_H

#include "data/profile.h"
#include "mixture/em/regroup.h"

/* How the components dispute a row. */
struct assignment {
    uint32_t owner, rival;
    float margin; /* the log odds between them */
    float weight; /* below 1 in the tails of the owner */
};

/* Strays: a share of the rows that is uniform over the box that holds them all. */
struct background {
    double share;
    const struct profile *profiles;
    const double *floors; /* the box is wider by the noise that the components must bear */
};

double background_log_density(const struct background *background, size_t d);

/* All zeros give the plain Gaussian step. */
struct expect_options {
    double *dof;        /* makes the components Student's t, and takes one step to a better value */
    const double *blur; /* scores the rows as if they had noise of these variances */
    struct assignment *assignments; /* receives one for each row */
    /* A mean that sits on a row is sharper under a t than under a Gaussian, and so costs more. With
     * `dof`, this has the difference added for each component. */
    double *costs;
    bool plain_moments; /* the tails decide the responsibilities, but weigh down only gross outliers
                         */
    bool no_moments;    /* only the log-likelihood and the entropy are wanted */
    /* Competes for the rows as component k, and has its share estimated anew. */
    struct background *background;
    bool local; /* successive rows lie close together, so that each tile need meet few components */
    /* Allows single precision where the components are well conditioned. The mean log-likelihood
     * is then good to about 1e-6, and the covariances to 3e-4 at worst. */
    bool single;
};

/* One sweep: divides the rows among the components, and fills `out`, made by moments_new. */
radial_status expect(radial_context *ctx, const struct view *view, const struct components *c,
                     struct expect_options options, struct moments *out);

#endif
