/* The criteria by which mixtures of different sizes are compared:
 *
 *     score = log-likelihood - cost of the parameters - the sum of the borders' penalties
 *
 * "harmony" takes the cost from the evidence (prior.h) and the penalties from overlap.h. */
#ifndef MIXTURE_SELECT_CRITERION_H
#define MIXTURE_SELECT_CRITERION_H

#include "mixture/em/em.h"
#include "mixture/select/partition.h"

struct criterion {
    const char *name;
    /* All of the score but the penalties, after an E-step. */
    double (*score)(const struct criterion *criterion, const struct em *em);
    /* Sets the borders' penalties; NULL: there are none. */
    radial_status (*penalise)(radial_context *ctx, const struct subsample *sample,
                              const struct components *model, struct partition *partition);
    double dof; /* of the components' tails, to start with; 0: they are Gaussian */
    double per_parameter, per_parameter_log_rows, per_entropy; /* all 0 unless it is a deviance */
};

/* Harmony without its penalties, for fitting the density of a shape. */
extern const struct criterion evidence_criterion;

/* NULL means "harmony". */
radial_status criterion_choose(radial_context *ctx, const char *name, const struct criterion **out);

static inline bool is_deviance(const struct criterion *criterion) {
    return criterion->per_parameter + criterion->per_parameter_log_rows > 0;
}

/* What the score gains when a border vanishes, beyond the gain in the evidence of the two sides'
 * rows: that counts the border's entropy as a loss, where the score counts its penalty. */
double criterion_merge_gain(const struct criterion *criterion, const struct border *border);
/* As users know it: harmony is a mean per row; the others are deviances, and lower is better. */
double criterion_report(const struct criterion *criterion, double score, double rows);

#endif
