/*
 * The objective of the search. Under "harmony", for components j and adjacent pairs ij:
 *
 *     score = log-likelihood - sum cost_j - cost of T - cost of a background - sum penalty_ij
 *
 * The likelihood is that of Student's t components (em/expect.h). The costs turn it into an
 * evidence (prior.h). Two neighbours of n1 and n2 rows, whose means lie D apart in the metric of
 * their mean covariance, would have the entropy
 *
 *     H = 2 ln 2 sqrt(n1 n2 / (1 + D^2 / 11)) exp(-D^2 / 8)
 *
 * if they had that covariance in common (Bhattacharyya's overlap, fitted to the entropy of equal
 * sides to 2%). Their penalty is H, falling to 0 as the dip between them passes sqrt(2 ln H)
 * standard errors: the search tries many pairs, so the more is at stake, the rarer the dip must be.
 * That of a halo, a wide component around a narrow one, is infinite.
 *
 * The other criteria are the log-likelihood less a price for each parameter, and ICL less the
 * entropy too.
 */
#include "mixture/select/criterion.h"

#include "core/options.h"
#include "mixture/em/student.h"

#include <string.h>

static double evidence(const struct criterion *criterion, const struct em *em) {
    (void)criterion;
    double cost = em->prior.shared_cost;
    if (em->background.share > 0) /* for its share, and for each side of its box */
        cost += log(em->view->weight) + 2 * (double)em->model.d;
    for (size_t j = 0; j < em->model.k; j++)
        cost += em->costs[j];
    return em->moments.log_likelihood - cost;
}

/* The log of the ratio of the sides' determinants. Destroys the pair's factor. */
static double log_volume_ratio(struct pair *p) {
    const struct components *c = p->model;
    double ratio = 0;
    for (size_t side = 0; side < 2; side++) {
        memcpy(p->factor, covariance_of(c, p->sides[side]), covariance_size(c) * sizeof(double));
        ratio += (side == 0 ? 1 : -1) * factorise_like(c, p->factor);
    }
    return ratio;
}

/* One side is wider than the other in a typical direction, or else both in all and along the pair.
 */
static bool is_nested(struct pair *p) {
    const struct components *c = p->model;
    if (p->squared_distance >= HALO_DISTANCE * HALO_DISTANCE)
        return false;
    double in_all = log_volume_ratio(p);
    double along = log(pair_variance(p, in_all < 0) / pair_variance(p, in_all >= 0));
    return fabs(in_all) > log(HALO_WIDTH) * (along > log(HALO_WIDTH) ? 1 : (double)c->d);
}

static double overlap_penalty(struct pair *p, const struct subsample *sample,
                              const struct partition *t, double actual) {
    const double *weights = p->model->weights;
    double entropy =
        2 * M_LN2 * sample->view.weight * exp(-p->squared_distance / 8) *
        sqrt(weights[p->sides[0]] * weights[p->sides[1]] / (1 + p->squared_distance / 11));
    entropy = fmin(entropy, MOST_OVER_ACTUAL * actual);
    bool nested = is_nested(p);
    if (!nested && entropy < SLIGHT_ENTROPY)
        return entropy;
    double depth = 0;
    if (p->squared_distance > 0) {
        struct dip dip = pair_histogram(p, sample, t);
        depth = dip_depth(&dip, sqrt(fmin(pair_variance(p, 0), pair_variance(p, 1))));
    }
    if (nested && depth < HALO_DEPTH)
        return INFINITY;
    double needed = sqrt(2 * log(fmax(entropy, 10)));
    return entropy * fmin(fmax(needed + 0.5 - depth, 0), 1);
}

static double penalised_likelihood(const struct criterion *c, const struct em *em) {
    double each = c->per_parameter + c->per_parameter_log_rows * log(em->view->weight);
    return em->moments.log_likelihood - c->per_entropy * em->moments.entropy -
           (double)em->model.free_parameters * each;
}

static const struct criterion criteria[] = {
    {"harmony", evidence, overlap_penalty, USUAL_DOF},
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

radial_status criterion_penalise(radial_context *ctx, const struct criterion *criterion,
                                 const struct subsample *sample, const struct components *model,
                                 struct partition *t, double *score) {
    struct pool mark = ctx->scratch;
    struct pair pair;
    TRY(pair_new(ctx, model, &pair));
    for (struct adjacency *b = t->adjacencies; b < t->adjacencies + t->adjacency_count; b++) {
        TRY(check_cancelled(ctx));
        if (criterion->penalty && pair_set(&pair, b->sides))
            *score -= b->penalty = criterion->penalty(&pair, sample, t, b->entropy);
    }
    pool_rewind(&ctx->scratch, mark);
    return RADIAL_OK;
}

double criterion_merge_gain(const struct criterion *criterion, const struct adjacency *adjacency) {
    return adjacency->penalty + (criterion->per_entropy - 1) * adjacency->entropy;
}

double criterion_report(const struct criterion *criterion, double score, double rows) {
    return is_deviance(criterion) ? -2 * score : score / rows;
}
