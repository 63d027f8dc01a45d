/*
 * The output weights of given units, by ridge regression. For each target, over rows of weight n:
 *
 *     S = min sum of w (f - y)^2 + n units |weights|^2 + n slopes |slopes x sd(x)|^2
 *
 * where `units` and `slopes` are the penalties. The objective is the sum over targets of n ln(S /
 * n).
 */
#ifndef RBF_TRAIN_RIDGE_H
#define RBF_TRAIN_RIDGE_H

#include "core/fit.h"
#include "data/profile.h"
#include "data/sweep.h"
#include "rbf/layer.h"

/* Penalties are per unit of row weight, so that they carry over from one set of rows to another. */
struct penalty {
    double units, slopes;
    double precision; /* 1 / the penalised mean squared error, after a solve */
};

struct ridge {
    struct fit *fit;
    const struct profile *inputs; /* slopes are penalised in standard deviations */
    bool fixed;                   /* the penalties are the user's */
    size_t sharing;               /* outputs to a penalty: 1, or all the classes */
    struct penalty *penalties;
    const double *prior; /* terms x outputs: what the weights shrink towards; NULL: zeros */
    /* After a solve: the sum over outputs of rows x ln(penalised mean squared error), which is
     * INFINITY if there was no solution; and the plain mean squared error. */
    double objective, error;
    bool has_solved; /* at least once */
    bool gave_up;    /* time ran out in the latest solve, which changed nothing */
};

/* `amount` is added to the units' diagonal of the normal equations of `view`. NaN: chosen. */
radial_status ridge_new(struct fit *fit, const struct view *view, const struct profile *inputs,
                        bool classifies, double amount, struct ridge *out);

/* Fills a column for each of the layer's terms: its units, then 1 and x as far as the tail goes. */
void design_tile(const struct layer *layer, enum isa isa, const struct tile *tile, double *terms,
                 double *slopes);
/* Adds the weighted products of `count` columns, which it spoils, to a lower triangle. */
void add_products(enum isa isa, const struct tile *tile, size_t count, double *columns,
                  double *sums);
/* Factors the penalised terms x terms corner of a lower triangle summed over rows of `weight`. */
bool ridge_factor(const struct ridge *ridge, const struct penalty *penalty,
                  const struct network *net, const double *products, size_t stride, double weight,
                  double *factor);

/* A sweep that looks at the clock between runs of rows. It gives up, leaving *finished false, if
 * time is up and more than a moment's work remains, with `afterwards` multiply-adds to follow. */
radial_status sweep_in_time(struct fit *fit, struct sweep pass, double afterwards, double *sums,
                            bool *finished);

/* By sweep_in_time: the lower triangle of the products of the network's terms and, after them, of
 * what the weights `prior` leave of the targets. That may be NULL. */
radial_status sum_normal_equations(struct fit *fit, const struct view *view,
                                   const struct network *net, const double *prior,
                                   double afterwards, double *products, bool *finished);

/* Sets the weights, bias and slopes of a network from network_allocate. With `tune`, first moves
 * the penalties to where the evidence is greatest, unless they are fixed. */
radial_status ridge_solve(radial_context *ctx, const struct view *view, struct ridge *ridge,
                          bool tune, struct network *net);

#endif
