/* The criteria by which mixtures of different sizes are compared. */
#ifndef MIXTURE_SELECT_CRITERION_H
#define MIXTURE_SELECT_CRITERION_H

#include "mixture/em/em.h"
#include "mixture/select/pair.h"

struct criterion {
    const char *name;
    /* All of the score but the penalties, after an E-step. */
    double (*score)(const struct criterion *criterion, const struct em *em);
    /* Of two adjacent components, given their actual entropy; NULL: there is none. */
    double (*penalty)(struct pair *pair, const struct subsample *sample,
                      const struct partition *partition, double entropy);
    double dof; /* of the components' tails, to start with; 0: they are Gaussian */
    double per_parameter, per_parameter_log_rows, per_entropy; /* all 0 unless it is a deviance */
};

/* Harmony without its penalties, for fitting the density of a shape. */
extern const struct criterion evidence_criterion;

/* NULL means "harmony". */
radial_status criterion_choose(radial_context *ctx, const char *name, const struct criterion **out);

/* Sets the penalty of each adjacency, and takes their sum from `score`. */
radial_status criterion_penalise(radial_context *ctx, const struct criterion *criterion,
                                 const struct subsample *sample, const struct components *model,
                                 struct partition *partition, double *score);

static inline bool is_deviance(const struct criterion *criterion) {
    return criterion->per_parameter + criterion->per_parameter_log_rows > 0;
}

/* What the score gains when two neighbours merge, beyond the gain in the evidence of the two sides'
 * rows: that counts their entropy as a loss, where the score counts their penalty. */
double criterion_merge_gain(const struct criterion *criterion, const struct adjacency *adjacency);
/* As users know it: harmony is a mean per row; the others are deviances, and lower is better. */
double criterion_report(const struct criterion *criterion, double score, double rows);

#endif
