#include "mixture/select/box.h"

#include "core/linalg.h"

enum { MOST_INPUTS = 8, MOST_ROWS = 2048 }; /* with more of either, the seams decide */

#define ROWS_PER_CELL 6.0 /* of the grid on which uniformity is tested */
#define UNEVEN 3.5        /* standard errors of its chi-squared */

/* Pearson's test on a grid. */
static radial_status test_uniform(struct search *s, bool *is_box) {
    const struct subsample *sample = &s->sample;
    const struct profile *profiles = s->settings.prior.profiles;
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
    *is_box = statistic < cells - 1 + UNEVEN * sqrt(2 * (cells - 1));
    return RADIAL_OK;
}

radial_status test_box(struct search *s, bool *is_box) {
    const struct view *view = &s->sample.view;
    const struct em *best = &s->best->em;
    if (view->inputs > MOST_INPUTS || view->rows > MOST_ROWS || view->has_missing)
        return RADIAL_OK;
    double score = evidence_criterion.score(&evidence_criterion, best);
    double box = view->weight * background_log_density(&best->background, view->inputs) -
                 (double)view->inputs * log(view->weight);
    return box > score ? test_uniform(s, is_box) : RADIAL_OK;
}
