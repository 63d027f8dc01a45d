#include "mixture/em/em.h"

#include "core/linalg.h"

#define PLAIN_FLOOR 1e-9       /* of an input's variance */
#define LEAST_SINGLE_GAIN 1e-6 /* in the mean log-likelihood: a smaller one might be rounding */

radial_status em_allocate(radial_context *ctx, struct pool *pool, struct em *em, size_t k) {
    size_t d = em->prior.d = em->view->inputs;
    bool diagonal = !em->prior.shape->may_be_full;
    em->moments = (struct moments){k, d, diagonal};
    em->model = (struct components){k, d, .diagonal = diagonal};
    em->costs = NEW(ctx, pool, double, k);
    TRY(moments_allocate(ctx, pool, &em->moments));
    TRY(components_allocate(ctx, pool, &em->model));
    return em->shrunk ? prior_allocate(ctx, pool, &em->prior) : RADIAL_OK;
}

static void add_floors(struct em *em) {
    for (size_t j = 0; j < em->moments.k; j++)
        moments_blur(&em->moments, j, em->floors);
}

/* A component with no value of an input fills in its own variance, which the shrunk estimate then
 * raises by n / (n - 1 + s) at every pass. No values could vary by more than their range. */
static void bound_scatters(struct em *em) {
    struct moments *m = &em->moments;
    for (size_t j = 0; j < m->k; j++)
        for (size_t a = 0; a < m->d; a++) {
            double range = em->prior.profiles[a].max - em->prior.profiles[a].min;
            double most = m->counts[j] * range * range;
            double *squares = squares_of(m, j, a);
            if (*squares <= most)
                continue;
            double factor = sqrt(most / *squares);
            for (size_t b = 0; !m->diagonal && b < m->d; b++)
                scatter_of(m, j)[b * m->d + a] = scatter_of(m, j)[a * m->d + b] *= factor;
            *squares = most;
        }
}

radial_status em_expect(radial_context *ctx, struct em *em, struct assignment *assignments) {
    struct expect_options options = {em->dof > 0 ? &em->dof : NULL,
                                     em->shrunk ? em->floors : NULL,
                                     assignments,
                                     em->costs,
                                     .background = &em->background,
                                     .local = em->local,
                                     .single = em->single};
    TRY(expect(ctx, em->view, &em->model, options, &em->moments));
    if (em->shrunk && em->view->has_missing)
        bound_scatters(em);
    add_floors(em);
    return RADIAL_OK;
}

radial_status em_maximise(radial_context *ctx, struct em *em, bool choose) {
    estimate_locations(&em->moments, &em->model);
    if (!em->shrunk) {
        estimate_covariances(em->prior.shape, &em->moments, &em->model);
        return RADIAL_OK;
    }
    TRY(prior_fit(ctx, &em->prior, &em->moments, choose));
    return prior_estimate(ctx, &em->prior, &em->moments, &em->model, em->costs);
}

radial_status em_start(radial_context *ctx, struct em *em, const struct components *start) {
    struct components c = *start;
    if (!c.covariances) {
        c = (struct components){c.k,
                                c.d,
                                em->model.weights,
                                c.means,
                                em->model.covariances,
                                .shared = true,
                                .diagonal = true};
        double variance = 0;
        for (size_t a = 0; a < c.d; a++)
            variance += em->prior.profiles[a].variance / (double)c.d;
        for (size_t j = 0; j < c.k; j++)
            c.weights[j] = 1 / (double)c.k;
        for (size_t a = 0; a < c.d; a++)
            c.covariances[a] = variance * (em->view->has_missing ? 1e-2 : 1e-9);
    }
    TRY(expect(ctx, em->view, &c, (struct expect_options){.local = em->local}, &em->moments));
    add_floors(em);
    return RADIAL_OK;
}

/* Gains that shrink by a steady ratio sum to gain / (1 - ratio): Aitken's extrapolation. */
bool trend_settles(struct trend *trend, double value, double tolerance) {
    double gain = fabs(value - trend->value);
    double ratio = fmin(gain / trend->gain, 0.999);
    *trend = (struct trend){value, gain, ratio};
    return gain < tolerance * (1 - ratio);
}

bool trend_is_steep(struct trend trend, double tolerance, size_t left) {
    return left >= 2 && trend.gain * trend.ratio * trend.ratio > fmax(tolerance, LEAST_SINGLE_GAIN);
}

const double *plain_floors(struct mixture_job *job) {
    double *floors = SCRATCH(job->fit.ctx, double, job->view.inputs);
    for (size_t a = 0; floors && a < job->view.inputs; a++) {
        double scale = job->view.features[a].scale;
        floors[a] = isnan(job->options.ridge) ? PLAIN_FLOOR * job->profiles[a].variance
                                              : job->options.ridge * scale * scale;
    }
    return floors;
}
