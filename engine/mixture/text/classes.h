/*
 * EM for latent classes, within which the text columns are independent of each other and of the
 * numbers:
 *
 *     p(x, l) = sum_j weight_j N(x; mean_j, covariance_j) prod_c shares[c][j][l_c]
 *
 * Each kind of column is a family: a row of a table (family.h).
 */
#ifndef MIXTURE_TEXT_CLASSES_H
#define MIXTURE_TEXT_CLASSES_H

#include "mixture/em/moments.h"
#include "mixture/text/rows.h"

enum { FAMILY_COUNT = 2 };

struct classes {
    const struct mixed_rows *rows;
    const struct family *families[FAMILY_COUNT];
    size_t k;
    struct components gaussians; /* these hold the weights, even where there are no numbers */
    double *shares, *deviances;  /* by slot and class; a deviance is -2 ln share */
    double *strengths;           /* of each text column's prior, in rows for each level */
    size_t *tables;              /* classes with the same number, which is the place of the first
                                  * of them, share their levels' shares; NULL: none do */
    /* For the anchored family: */
    struct components anchors; /* a Gaussian for each class, towards which its own is shrunk */
    bool *moves;               /* false: it stays at its anchor */
    const double *floors;      /* the least variance of each input */
    /* From the last pass: */
    double *counts, *level_counts;
    struct moments moments;
    double log_likelihood, entropy;
};

/* Responsibilities are stored a class after another, this far apart. */
static inline size_t responsibility_stride(const struct mixed_rows *rows) {
    return round_up(rows->view.rows, TILE_PADDING);
}

/* In scratch memory: equal weights, standard normal numbers, and text that says nothing. */
radial_status classes_new(radial_context *ctx, const struct mixed_rows *rows, size_t k,
                          const struct family *numbers, bool diagonal, struct classes *out);

/* The E-step. `responsibilities` receives them, unless it is NULL. */
radial_status classes_expect(radial_context *ctx, struct classes *c, double *responsibilities);
/* Gathers the same statistics from responsibilities that are given. */
radial_status classes_gather(radial_context *ctx, struct classes *c,
                             const double *responsibilities);
/* The M-step. */
radial_status classes_estimate(radial_context *ctx, struct classes *c);
/* M- and E-steps, until one gains less than `tolerance` for each row. */
radial_status classes_iterate(radial_context *ctx, struct classes *c, size_t most,
                              double tolerance);

/* ln p(rows | responsibilities), with the families' parameters integrated out. It sets the priors'
 * strengths to those under which it is greatest. */
radial_status classes_log_evidence(radial_context *ctx, struct classes *c, double *out);
/* -sum n_j ln(n_j / n): what it costs to state every row's class. */
double classes_label_entropy(const struct classes *c);

#endif
