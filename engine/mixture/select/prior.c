#include "mixture/select/prior.h"

#include "core/linalg.h"
#include "mixture/em/student.h"
#include "mixture/select/constants.h"

#include <string.h>

#define ROUNDING 1e-11 /* keeps a matrix of collinear inputs positive definite */

/* A scatter matrix, in the layout of the moments, and its degrees of freedom. */
struct spread_of_rows {
    const double *scatter;
    bool diagonal;
    double dof;
};

static struct spread_of_rows cluster(const struct moments *m, size_t j) {
    return (struct spread_of_rows){scatter_of(m, j), m->diagonal, fmax(m->counts[j] - 1, 0)};
}

struct prior_choices prior_first_choices(const struct shape *shape) {
    double strength = shape->shared || shape->round ? TIED_STRENGTH : 3;
    return (struct prior_choices){shape->may_be_diagonal, shape->round, {strength, strength}, 3};
}

radial_status prior_allocate(radial_context *ctx, struct pool *pool, struct prior *prior) {
    size_t size = prior->shape->may_be_full ? prior->d * prior->d : prior->d;
    prior->shared = NEW(ctx, pool, double, 4 * size);
    TRY(ctx->status);
    prior->precision = prior->shared + size;
    prior->work = prior->precision + size;
    return RADIAL_OK;
}

/* ---- Matrices in the prior's layout ---- */

static size_t size_of(const struct prior *p) {
    return p->choices.diagonal ? p->d : p->d * p->d;
}

/* Entry i of the prior's layout lies at i times this in the scatter. */
static size_t step_in(const struct prior *p, struct spread_of_rows s) {
    return p->choices.diagonal && !s.diagonal ? p->d + 1 : 1;
}

static double trace_with(const struct prior *p, const double *matrix, struct spread_of_rows s) {
    size_t d = p->d;
    size_t step = step_in(p, s);
    double sum = 0;
    if (p->choices.diagonal)
        for (size_t a = 0; a < d; a++)
            sum += matrix[a] * s.scatter[a * step];
    else /* both are symmetric */
        for (size_t a = 0, row = 0; a < d; a++, row += d)
            sum += 2 * dot(a, matrix + row, s.scatter + row) + matrix[row + a] * s.scatter[row + a];
    return sum;
}

/* out = of_scatter S + of_shared T */
static double *blend(const struct prior *p, struct spread_of_rows s, double of_scatter,
                     double of_shared, double *out) {
    size_t size = size_of(p);
    size_t step = step_in(p, s);
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        out[i] = of_scatter * s.scatter[i * step] + of_shared * p->shared[i];
    for (size_t i = 0; !p->choices.diagonal && i < size; i += p->d + 1)
        out[i] *= 1 + ROUNDING;
    return out;
}

/* Destroys the matrix, or with `invert` replaces it by its inverse. Infinite if it has none. */
static double log_determinant(const struct prior *p, double *matrix, bool invert) {
    double sum = 0;
    if (p->choices.diagonal) {
        for (size_t a = 0; a < p->d; a++)
            sum -= log(matrix[a] = 1 / matrix[a]);
        return sum;
    }
    if (!cholesky(p->d, matrix))
        return INFINITY;
    sum = cholesky_log_determinant(p->d, matrix);
    if (invert)
        cholesky_invert(p->d, matrix);
    return sum;
}

/* ---- Evidence ---- */

static double gaussian_fit(const struct prior *p, double rows, double log_det, double trace) {
    return -(rows * ((double)p->d * log(2 * M_PI) + log_det) + trace) / 2;
}

/* ln p(S), where the covariance is inverse Wishart with mean volume T, worth e^strength rows. */
static double scatter_evidence(const struct prior *p, struct spread_of_rows s, double volume,
                               double strength) {
    double d = (double)p->d;
    double log_det = p->log_determinant + d * log(volume);
    if (strength >= TIED_STRENGTH)
        return gaussian_fit(p, s.dof, log_det, trace_with(p, p->precision, s) / volume);
    size_t order = p->choices.diagonal ? 1 : p->d;
    double rows = exp(strength);
    double nu = rows + (double)order + 1;
    double gammas = order % 2 ? log_gamma((nu + s.dof) / 2) - log_gamma(nu / 2) : 0;
    for (size_t a = order % 2 + 1; a < order; a += 2) /* in pairs, by Legendre's duplication */
        gammas += log_gamma(nu + s.dof - (double)a) - log_gamma(nu - (double)a) - s.dof * M_LN2;
    return gammas * d / (double)order - s.dof * d / 2 * log(M_PI * rows) + nu / 2 * log_det -
           (nu + s.dof) / 2 * log_determinant(p, blend(p, s, 1 / rows, volume, p->work), false);
}

static double volume_of(const struct prior *p, struct spread_of_rows s) {
    return p->choices.own_volumes ? (trace_with(p, p->precision, s) / p->slack + VOLUME_DOF) /
                                        (s.dof * (double)p->d + VOLUME_DOF)
                                  : 1;
}

static double strength_of(const struct prior *p) {
    return p->choices.strengths[p->choices.diagonal];
}

static double shape_evidence(const struct prior *p, struct spread_of_rows s, double strength) {
    double volume = volume_of(p, s);
    double cost = log1p(s.dof * (double)p->d / VOLUME_DOF) / 2 +
                  VOLUME_DOF / 2 * (1 / volume + log(volume) - 1);
    return scatter_evidence(p, s, volume, strength) - (p->choices.own_volumes ? cost : 0);
}

static double membership(const struct prior *p, double count) {
    return count > 0 ? count * log(count / p->rows) : 0;
}

double prior_evidence(const struct prior *p, const struct moments *m, size_t j) {
    double d = (double)p->d;
    double q = 0;
    double log_det = 0;
    for (size_t a = 0; a < p->d; a++) {
        q += m->means[j * p->d + a] * m->means[j * p->d + a] / p->profiles[a].variance;
        log_det += log(p->profiles[a].variance);
    }
    /* Means are spread like the rows, but a remote one is not impossible. */
    double mean = gaussian_fit(p, 1, log_det, q < d ? q : d + d * log(q / d));
    /* Clusters are never quite Gaussian, and a small one could always be made of the misfit. So
     * some of the mean's entries pay as if every row had served to estimate them. */
    double log_count = log(fmax(m->counts[j], 1));
    double cost =
        (d * log_count + log(p->rows) + fmin(d, WARY_INPUTS) * (log(p->rows) - log_count)) / 2;
    return shape_evidence(p, cluster(m, j), strength_of(p)) + mean + membership(p, m->counts[j]) -
           cost;
}

/* ---- Fitting ---- */

/* The evidence as a function of a strength: that of the clusters or, without any, of `pooled`. */
struct hill {
    const radial_context *ctx;
    const struct prior *prior;
    const struct moments *clusters;
    struct spread_of_rows pooled;
};

static double height(const struct hill *hill, double strength) {
    if (must_stop(hill->ctx))
        return -INFINITY;
    if (!hill->clusters)
        return scatter_evidence(hill->prior, hill->pooled, 1, strength);
    double sum = 0;
    for (size_t j = 0; j < hill->clusters->k && !must_stop(hill->ctx); j++)
        sum += shape_evidence(hill->prior, cluster(hill->clusters, j), strength);
    return sum;
}

/* Walks uphill in unit steps, and ends on the parabola through the last three heights. */
static double climb(const struct hill *hill, double *strength) {
    double x = fmin(fmax(round(*strength), WEAKEST + 1), TIED_STRENGTH - 1);
    double below = height(hill, x - 1);
    double here = height(hill, x);
    double above = height(hill, x + 1);
    while (above >= here && above >= below && x < TIED_STRENGTH - 1) {
        below = here;
        here = above;
        above = height(hill, ++x + 1);
    }
    while (below > here && below > above && x > WEAKEST + 1) {
        above = here;
        here = below;
        below = height(hill, --x - 1);
    }
    if (!(here > below && here > above)) {
        *strength = above >= below ? x + 1 : x - 1;
        return fmax(above, below);
    }
    double step = (above - below) / (2 * here - above - below) / 2;
    *strength = x + (isfinite(step) ? step : 0);
    return here + (above - below) * (*strength - x) / 4;
}

static void invert_shared(struct prior *p) {
    memcpy(p->precision, p->shared, size_of(p) * sizeof *p->shared);
    p->log_determinant = log_determinant(p, p->precision, true);
}

static void scale_shared(struct prior *p, double factor) {
    for (size_t i = 0; i < size_of(p); i++) {
        p->shared[i] *= factor;
        p->precision[i] /= factor;
    }
    p->log_determinant += (double)p->d * log(factor);
}

/* Sums the scatters, each over its volume by the present T, and makes T the diagonal of that. */
static struct spread_of_rows pool_scatters(struct prior *p, const struct moments *m, bool weigh) {
    size_t size = size_of(p);
    double *sum = memset(p->work + size, 0, size * sizeof *sum);
    double dof = 0;
    double typical = 0;
    for (size_t j = 0; weigh && j < m->k; j++)
        typical += log(volume_of(p, cluster(m, j))) / (double)m->k;
    for (size_t j = 0; j < m->k; j++) {
        struct spread_of_rows s = cluster(m, j);
        double factor = weigh ? exp(typical) / volume_of(p, s) : 1;
        size_t step = step_in(p, s);
#pragma omp simd
        for (size_t i = 0; i < size; i++)
            sum[i] += factor * s.scatter[i * step];
        dof += s.dof;
    }
    dof = fmax(dof, 1);
    memset(p->shared, 0, size * sizeof *sum);
    memset(p->precision, 0, size * sizeof *sum);
    for (size_t i = 0; i < size; i += p->choices.diagonal ? 1 : p->d + 1)
        p->shared[i] = sum[i] / dof;
    if (p->shape->round)
        average_out(size, p->shared);
    p->slack = 1;
    p->log_determinant = 0;
    for (size_t i = 0; i < size; i += p->choices.diagonal ? 1 : p->d + 1)
        p->log_determinant -= log(p->precision[i] = 1 / p->shared[i]);
    return (struct spread_of_rows){sum, p->choices.diagonal, dof};
}

/* What is saved if some inputs have one mean in all clusters: the average over which they are,
 * at the better of two guesses at their share. */
static double idle_input_credit(const struct prior *p, const struct moments *m) {
    const double idle_shares[] = {0.5, 0.9};
    double credits[COUNT_OF(idle_shares)] = {0};
    double log_counts = -log(p->rows);
    for (size_t j = 0; j < m->k; j++)
        log_counts += log(fmax(m->counts[j], 1));
    for (size_t a = 0; a < p->d; a++) {
        double between = 0;
        for (size_t j = 0; j < m->k; j++)
            between += m->counts[j] * m->means[j * p->d + a] * m->means[j * p->d + a];
        double saved = (log_counts - between * p->precision[a]) / 2;
        for (size_t i = 0; i < COUNT_OF(idle_shares); i++)
            credits[i] += fmax(log(idle_shares[i]) + saved, log(1 - idle_shares[i]));
    }
    return fmax(fmax(credits[0], credits[1]), 0);
}

/* T stands to its own diagonal as the clusters' matrices stand to T. */
static void fit_shared(const radial_context *ctx, struct prior *p, const struct moments *m,
                       bool choose) {
    struct spread_of_rows pooled = pool_scatters(p, m, false);
    if (p->choices.own_volumes)
        pooled = pool_scatters(p, m, true);
    p->shared_parameters = p->shape->round ? 1 : (double)p->d;
    p->shared_cost = p->shared_parameters / 2 * log(pooled.dof);
    if (p->choices.diagonal) {
        p->shared_cost -= idle_input_credit(p, m);
        return;
    }
    struct hill hill = {ctx, p, .pooled = pooled};
    double *strength = &p->choices.shared_strength;
    if (choose)
        climb(&hill, strength);
    double evidence = height(&hill, *strength);
    double own = *strength < TIED_STRENGTH ? pooled.dof / (pooled.dof + exp(*strength)) : 0;
    blend(p, pooled, own / pooled.dof, 1 - own, p->shared);
    invert_shared(p);
    p->slack = trace_with(p, p->precision, pooled) / (pooled.dof * (double)p->d);
    if (p->tight) {
        scale_shared(p, p->slack);
        p->slack = 1;
    }
    p->shared_parameters += own * (double)(p->d * (p->d - 1)) / 2;
    p->shared_cost += scatter_evidence(p, pooled, 1, TIED_STRENGTH) - evidence;
}

/* Tunes the strengths for the other choices as they stand, and keeps them all if they do best. */
static void try_choices(const radial_context *ctx, struct prior *p, const struct moments *m,
                        struct prior_choices *best, double *most) {
    fit_shared(ctx, p, m, true);
    struct hill hill = {ctx, p, m};
    double *strength = &p->choices.strengths[p->choices.diagonal];
    double evidence = m->k > 1 ? climb(&hill, strength) : height(&hill, *strength = TIED_STRENGTH);
    evidence -= p->shared_cost + (p->choices.diagonal ? 0 : 1); /* a tie goes to the cheaper */
    if (evidence > *most) {
        *most = evidence;
        *best = p->choices;
    }
}

static void revise_choices(const radial_context *ctx, struct prior *p, const struct moments *m) {
    struct prior_choices best = p->choices;
    double most = -INFINITY;
    for (int volumes = 0; volumes <= (m->k > 1); volumes++) {
        p->choices.own_volumes = volumes;
        try_choices(ctx, p, m, &best, &most);
    }
    if (p->shape->may_be_diagonal && p->shape->may_be_full) {
        p->choices = best;
        p->choices.diagonal = !best.diagonal;
        try_choices(ctx, p, m, &best, &most);
    }
    best.strengths[!best.diagonal] = p->choices.strengths[!best.diagonal];
    best.shared_strength = best.diagonal ? p->choices.shared_strength : best.shared_strength;
    p->choices = best;
}

radial_status prior_fit(radial_context *ctx, struct prior *p, const struct moments *m,
                        bool choose) {
    p->rows = 0;
    for (size_t j = 0; j < m->k; j++)
        p->rows += m->counts[j];
    bool fixed = p->shape->shared || p->shape->round;
    if (choose && !fixed)
        revise_choices(ctx, p, m);
    fit_shared(ctx, p, m, choose && fixed);
    return check_cancelled(ctx);
}

radial_status prior_estimate(radial_context *ctx, const struct prior *p, const struct moments *m,
                             struct components *out, double *costs) {
    bool tied = strength_of(p) >= TIED_STRENGTH;
    double k = (double)m->k;
    double entries = (double)(p->choices.diagonal ? p->d : p->d * (p->d + 1) / 2);
    double parameters = k * (double)(1 + p->d) - 1 + p->shared_parameters;
    out->diagonal = p->choices.diagonal;
    out->shared = tied && !p->choices.own_volumes;
    for (size_t j = 0; j < m->k; j++) {
        struct spread_of_rows s = cluster(m, j);
        double volume = volume_of(p, s);
        double per_row = tied ? 0 : 1 / (s.dof + exp(strength_of(p)));
        double own = s.dof * per_row;
        double *covariance = blend(p, s, per_row, (1 - own) * volume, covariance_of(out, j));
        double log_det = p->log_determinant + (double)p->d * log(volume);
        if (!tied)
            log_det =
                log_determinant(p, memcpy(p->work, covariance, size_of(p) * sizeof(double)), true);
        double trace = tied ? trace_with(p, p->precision, s) / volume : trace_with(p, p->work, s);
        costs[j] = membership(p, m->counts[j]) + gaussian_fit(p, m->counts[j], log_det, trace) -
                   prior_evidence(p, m, j);
        parameters += (k - 1) / k * (own * entries + (1 - own) * p->choices.own_volumes);
        TRY(check_cancelled(ctx));
    }
    size_t standard = shape_free_parameters(p->shape, m->k, p->d);
    out->free_parameters = standard ? standard : (size_t)round(parameters);
    return RADIAL_OK;
}
