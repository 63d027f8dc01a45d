/*
 * How many latent classes some rows have. With responsibilities r and class sizes n_j:
 *
 *     F = ln p(rows | r), parameters integrated out, less what the numbers alone gain in likelihood
 *     H = -sum_j n_j ln(n_j / n)
 *     evidence = F - H + entropy(r) - (K - 1) / 2 ln n
 *
 * The evidence finds the classes of a density: it goes on rising while any columns depend on each
 * other. Clusters are the divisions that many columns repeat. The redundancy (F_K - F_1) / H_K says
 * about how many do; with R its largest value at any K, the clusters maximise F - R H / 2, among
 * the sizes whose evidence exceeds a smaller one's by a tenth of the H that they add. That is the
 * deterministic information bottleneck (Strouse and Schwab 2017), at a price which neither more
 * rows nor more columns change.
 *
 * If the evidence goes on rising beyond that size, the columns depend on each other within any
 * classes, and the further classes have only been slices of that dependence. Such slices repeat in
 * fewer columns, and grade into each other. So the objective is then F - R (0.7 H + 3 entropy(r)).
 */
#ifndef MIXTURE_TEXT_SEARCH_H
#define MIXTURE_TEXT_SEARCH_H

#include "mixture/job.h"
#include "mixture/text/classes.h"

struct class_goal {
    size_t least, most;
    bool clusters;     /* false: the classes of greatest evidence */
    bool among_others; /* the numbers have several clusters, which a pair must not multiply */
    double redundancy; /* of those */
    bool shaped;       /* the rows are a cluster of several Gaussians */
    bool whole;        /* they are all there is, so that each size is a candidate of the fit */
};

struct class_result {
    size_t k;
    bool supported;           /* the text bears out more than one class, even if `least` did not */
    double *responsibilities; /* if k > 1; in scratch memory */
};

/* Takes gathered rows, and overwrites their cells. */
radial_status search_classes(struct mixture_job *job, struct mixed_rows *rows,
                             struct class_goal goal, struct class_result *out);

/* Lists the rows whose greatest responsibility is in column `chosen` of `k`. Returns how many. */
size_t rows_of_class(const struct mixed_rows *rows, const double *responsibilities, size_t k,
                     size_t chosen, size_t *list);

#endif
