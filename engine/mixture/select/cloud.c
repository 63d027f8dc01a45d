#include "mixture/select/cloud.h"

#include "core/linalg.h"

#define ROWS_PER_CELL 6.0 /* of the grid on which uniformity is tested */
#define UNEVEN 3.5        /* standard errors of its chi-squared */
#define CLEAR_SKEW 0.05   /* a gain for each row, where the best is one cluster already */

enum { MOST_INPUTS = 8, MOST_ROWS = 2048 }; /* with more of either, the seams decide */

/* The origins that are tried for an input's logarithm lie beyond its end by so many times the
 * distance from there to its mean. The last makes the scale linear. */
static const double origins[] = {0.01, 0.05, 0.25, 1, 1e4};

/* Writes the logs of an input to `logs`, d apart, and returns the log of their Jacobian. */
static double take_logs(const struct subsample *sample, size_t a, double origin, double *logs) {
    size_t d = sample->view.inputs;
    double jacobian = 0;
    for (size_t t = 0; t < sample->view.rows; t++) {
        logs[t * d] = log(fabs(sample->cells[t * d + a] - origin));
        jacobian -= sample->weights[t] * logs[t * d];
    }
    return jacobian;
}

/* The same for the origin that makes the input most nearly Gaussian. */
static double straighten(const struct subsample *sample, size_t a, const struct profile *p,
                         double *logs) {
    double end = p->mean - p->min < p->max - p->mean ? p->min : p->max;
    double n = sample->view.weight;
    double best = 0;
    double most = -INFINITY;
    for (size_t i = 0; i < COUNT_OF(origins); i++) {
        double origin = end + origins[i] * (end - p->mean);
        double jacobian = take_logs(sample, a, origin, logs);
        double sum = 0;
        double squares = 0;
        for (size_t t = 0; t < sample->view.rows; t++) {
            double z = logs[t * sample->view.inputs] - logs[0];
            sum += sample->weights[t] * z / n;
            squares += sample->weights[t] * z * z / n;
        }
        double likelihood = jacobian - n / 2 * log(squares - sum * sum);
        best = likelihood > most ? origin : best;
        most = fmax(likelihood, most);
    }
    return take_logs(sample, a, best, logs);
}

static double log_determinant(const struct moments *m, size_t j) {
    double *scatter = scatter_of(m, j);
    return cholesky(m->d, scatter) ? cholesky_log_determinant(m->d, scatter) : NAN;
}

/* The moments of each cluster's rows, at its number; at k those of the strays, and at k + 1 all. */
static radial_status cluster_moments(struct search *s, const struct subsample *logs,
                                     struct moments *m) {
    const struct partition *t = &s->best->partition;
    size_t k = candidate_size(s->best);
    for (size_t j = 0; j <= k; j++) {
        TRY(subsample_moments(s->job->fit.ctx, logs, t->rows + t->firsts[j],
                              t->firsts[j + 1] - t->firsts[j], m, k + 2));
        moments_join(m, j < k ? s->linkage.clusters[j] : k, m, k + 2);
        moments_join(m, k + 1, m, k + 2);
    }
    return RADIAL_OK;
}

static radial_status test_skewed(struct search *s, double score, bool *is_one) {
    radial_context *ctx = s->job->fit.ctx;
    struct subsample logs = s->sample;
    size_t d = logs.view.inputs;
    size_t k = candidate_size(s->best);
    struct moments m;
    logs.cells = SCRATCH(ctx, double, (logs.view.rows * d));
    logs.floors = SCRATCH(ctx, double, d);
    TRY(moments_new(ctx, k + 3, d, false, &m));
    double likelihood = 0;
    for (size_t a = 0; a < d; a++)
        likelihood += straighten(&s->sample, a, &s->job->profiles[a], logs.cells + a);
    TRY(cluster_moments(s, &logs, &m));

    /* With a common covariance, the labels gain (ln |total| - ln |within|) / 2 for each row, and
     * cost their entropy. Cutting one Gaussian never pays that way. */
    double n = logs.view.weight;
    double gain = -(double)(d * (s->linkage.count - 1)) / 2;
    for (size_t j = 0; j <= k; j++) {
        gain += m.counts[j] > 0 ? m.counts[j] * log(m.counts[j] / n) : 0;
        for (size_t i = 0; j > 0 && i < d * d; i++)
            m.scatters[i] += scatter_of(&m, j)[i];
    }
    double total = log_determinant(&m, k + 1);
    gain += n / 2 * (total - log_determinant(&m, 0));
    likelihood -= n / 2 * (total + (double)d * log(2 * M_PI * M_E / n));
    double bic = likelihood - (double)(d * (d + 5)) / 4 * log(n);
    *is_one = s->linkage.count > 1 ? gain < 0 && bic > score : bic > score + CLEAR_SKEW * n;
    return RADIAL_OK;
}

/* Pearson's test on a grid. */
static radial_status test_uniform(struct search *s, bool *is_one) {
    const struct subsample *sample = &s->sample;
    const struct profile *profiles = s->job->profiles;
    size_t d = sample->view.inputs;
    double n = sample->view.weight;
    size_t side = (size_t)fmax(pow(n / ROWS_PER_CELL, 1 / (double)d), 2);
    double cells = pow((double)side, (double)d);
    double *counts = SCRATCH(s->job->fit.ctx, double, (size_t)cells + 1);
    TRY(s->job->fit.ctx->status);
    for (size_t t = 0; t < sample->view.rows; t++) {
        size_t cell = 0;
        for (size_t a = 0; a < d; a++) {
            double place =
                (sample->cells[t * d + a] - profiles[a].min) / (profiles[a].max - profiles[a].min);
            cell = cell * side + min_size((size_t)fmax(place * (double)side, 0), side - 1);
        }
        counts[cell] += sample->weights[t];
    }
    double statistic = dot((size_t)cells, counts, counts) * cells / n - n;
    *is_one = statistic < cells - 1 + UNEVEN * sqrt(2 * (cells - 1));
    return RADIAL_OK;
}

radial_status test_one_cloud(struct search *s, bool *is_one) {
    const struct view *view = &s->sample.view;
    const struct em *best = &s->best->em;
    if (view->inputs > MOST_INPUTS || view->rows > MOST_ROWS || view->has_missing)
        return RADIAL_OK;
    double score = evidence_criterion.score(&evidence_criterion, best);
    double box = view->weight * background_log_density(&best->background, view->inputs) -
                 (double)view->inputs * log(view->weight);
    if (box > score)
        TRY(test_uniform(s, is_one));
    return *is_one ? RADIAL_OK : test_skewed(s, score, is_one);
}
