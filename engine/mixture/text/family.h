/* A family: how one kind of column is distributed within a latent class. */
#ifndef MIXTURE_TEXT_FAMILY_H
#define MIXTURE_TEXT_FAMILY_H

#include "mixture/text/classes.h"

/* What a sweep's visitors read. */
struct class_pass {
    const struct classes *classes;
    struct density density;
    enum isa isa;
};

struct family {
    /* Adds -2 ln p(row | class), less what is in the density's peaks, to each column of q. */
    void (*add_deviances)(const struct class_pass *pass, const struct tile *tile, double *q,
                          double *work);
    size_t (*sum_count)(const struct class_pass *pass);
    /* Adds the tile's sufficient statistics, given its weighted responsibilities. */
    void (*accumulate)(const struct class_pass *pass, const struct tile *tile, const double *r,
                       double *sums, double *work);
    /* Moves a sweep's sums into the classes. */
    void (*collect)(const struct class_pass *pass, double *sums, struct classes *c);
    radial_status (*estimate)(radial_context *ctx, struct classes *c);
    radial_status (*log_evidence)(radial_context *ctx, struct classes *c, double *out);
};

/* Shares of levels, under a Dirichlet prior around those of all rows. */
extern const struct family categorical_family;
/* Normal scores: a mean for each class, and one covariance for all. */
extern const struct family tied_family;
/* The numbers themselves: each class's Gaussian is shrunk towards its anchor. No evidence. */
extern const struct family anchored_family;

#endif
