#include "mixture/select/criterion.h"

#include "core/options.h"
#include "mixture/em/student.h"
#include "mixture/select/overlap.h"

static double evidence(const struct criterion *criterion, const struct em *em) {
    (void)criterion;
    double cost = em->prior.shared_cost;
    if (em->background.share > 0) /* for its share, and for each side of its box */
        cost += log(em->view->weight) + 2 * (double)em->model.d;
    for (size_t j = 0; j < em->model.k; j++)
        cost += em->costs[j];
    return em->moments.log_likelihood - cost;
}

static double penalised_likelihood(const struct criterion *c, const struct em *em) {
    double each = c->per_parameter + c->per_parameter_log_rows * log(em->view->weight);
    return em->moments.log_likelihood - c->per_entropy * em->moments.entropy -
           (double)em->model.free_parameters * each;
}

static const struct criterion criteria[] = {
    {"harmony", evidence, penalise_overlaps, USUAL_DOF},
    {"bic", penalised_likelihood, .per_parameter_log_rows = 0.5},
    {"aic", penalised_likelihood, .per_parameter = 1},
    {"icl", penalised_likelihood, .per_parameter_log_rows = 0.5, .per_entropy = 1},
};

const struct criterion evidence_criterion = {"evidence", evidence};

radial_status criterion_choose(radial_context *ctx, const char *name,
                               const struct criterion **out) {
    size_t index = 0;
    if (name)
        TRY(CHOOSE(ctx, "criterion", name, criteria, &index));
    *out = &criteria[index];
    return RADIAL_OK;
}

double criterion_merge_gain(const struct criterion *criterion, const struct border *border) {
    return border->penalty + (criterion->per_entropy - 1) * border->entropy;
}

double criterion_report(const struct criterion *criterion, double score, double rows) {
    return is_deviance(criterion) ? -2 * score : score / rows;
}
