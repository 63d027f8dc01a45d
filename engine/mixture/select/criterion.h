/* The criteria by which mixtures of different sizes are compared. */
#ifndef MIXTURE_SELECT_CRITERION_H
#define MIXTURE_SELECT_CRITERION_H

#include "core/context.h"

/* A score is a log-likelihood less a cost for the parameters and a charge for each border. */
struct criterion {
    const char *name;
    /* Heavy tails, the prior's cost, and a charge for overlaps that no valley divides. */
    bool seeks_clusters;
    double per_parameter, per_parameter_log_rows;
    double per_entropy;
};

/* NULL means "harmony". */
radial_status criterion_choose(radial_context *ctx, const char *name, const struct criterion **out);
double criterion_cost(const struct criterion *criterion, size_t parameters, double rows);
/* As users know it: harmony is a mean per row; the others are deviances, and lower is better. */
double criterion_report(const struct criterion *criterion, double score, double rows);

#endif
