#include "rbf/train/spread.h"

#include "data/sweep.h"
#include "kernels/products.h"
#include "kmeans/kmeans.h"
#include "rbf/train/outputs.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_UNITS = 32, ROWS_FOR_A_UNIT = 16 };

/*
 * Gaussian units on the clusters of the inputs count the rows N(x) near x, and know their mean
 * squared error. Then variance = (N local + noise + noise e) / (N + e), with e = noise / far: as
 * for a mean of N rows with prior variance `far`, it grows from the local noise to noise + far.
 * Intervals add to it the prediction's distance from the mean, as the rows thin out.
 */

struct neighbours {
    const struct trial *trial;
    struct layer layer;
    enum isa isa;
};

/* Sums, for each unit, the weighted activations times each squared error and times 1. */
static void sum_neighbours(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct neighbours *n = job;
    size_t targets = n->trial->view.targets;
    double *phi = work + (targets + 1) * TILE_STRIDE;
    memset(work, 0, targets * TILE_STRIDE * sizeof *work);
    for (size_t o = 0; o < targets; o++)
        for (size_t t = 0; t < tile->rows; t++) {
            double miss = trial_miss(n->trial, tile->first + t, o);
            work[o * TILE_STRIDE + t] = tile->w[t] * miss * miss;
        }
    memcpy(work + targets * TILE_STRIDE, tile->w, tile->padded * sizeof *work);
    layer_activations(&n->layer, n->isa, 0, n->layer.units, tile, phi, NULL);
    products_kernels(n->isa)->gram(n->layer.units, targets + 1, tile->padded, phi, work, false,
                                   sums, targets + 1);
}

/* A centre can be one, if the row is heavy or comes a few times. */
static bool is_a_rare_row(const struct view *rows, const double *centre) {
    size_t equal = 0;
    for (size_t t = 0; t < rows->rows; t++) {
        size_t a = 0;
        while (a < rows->inputs &&
               fabs(gathered_cells(rows, a)[t] * rows->features[a].scale - centre[a]) < 1e-9)
            a++;
        equal += a == rows->inputs;
    }
    return equal > 0 && equal < ROWS_FOR_A_UNIT / 2;
}

/* Sets the spread's units, and gives the rows that each stands for. */
static radial_status cover_inputs(const struct rbf_job *job, struct network *spread,
                                  double **counts) {
    radial_context *ctx = job->fit.ctx;
    struct random random = random_stream(job->options.fit.seed, 3);
    size_t d = job->view.inputs;
    struct view rows;
    struct centres centres;
    TRY(view_sample(ctx, &job->view, 2 * MOST_UNITS * ROWS_FOR_A_UNIT, job->options.fit.seed,
                    &rows));
    for (size_t a = 0; a < d; a++)
        rows.features[a].scale =
            profile_varies(&job->profiles[a]) ? 1 / sqrt(job->profiles[a].variance) : 1;
    size_t units = min_size(MOST_UNITS, 1 + rows.rows / ROWS_FOR_A_UNIT);
    *spread = (struct network){units, d, 2 * rows.targets, BASIS_GAUSSIAN, TAIL_CONSTANT};
    TRY(network_allocate(ctx, &ctx->scratch, spread));
    TRY(centres_new(ctx, units, d, NULL, &centres));
    TRY(kmeans(ctx, &rows, 5, &random, &centres));
    /* In few dimensions, units as narrow as their clusters would leave cracks between them. */
    double width = sqrt(fmax(centres.error / rows.weight, 1e-4) * (0.5 + 2 / (double)d));
    for (size_t i = 0; i < units * d; i++) {
        spread->centers[i] = centres.means[i] / rows.features[i % d].scale;
        spread->widths[i] = width / rows.features[i % d].scale;
    }
    /* A saved model is to give no row away. */
    for (size_t j = 0; j < units; j++)
        if (units > 1 && (centres.weights[j] < 2.5 * rows.weight / (double)rows.rows ||
                          is_a_rare_row(&rows, centres.means + j * d))) {
            centres.weights[j] = 0;
            memset(spread->centers + j * d, 0, d * sizeof(double));
        }
    *counts = centres.weights;
    return RADIAL_OK;
}

struct ranked {
    double value, weight;
};

static int compare_ranked(const void *a, const void *b) {
    double x = ((const struct ranked *)a)->value, y = ((const struct ranked *)b)->value;
    return (x > y) - (x < y);
}

/* A new row would be one more in the ranking, so this is the quantile of count + 1. */
static double quantile(const struct ranked *sorted, const struct view *view, double level) {
    double left = level * view->weight * (1 + 1 / (double)view->rows);
    size_t t = 0;
    while ((left -= sorted[t].weight) > 0 && t + 1 < view->rows)
        t++;
    return fmax(sorted[t].value, 1e-3);
}

/* Sorts the trial's errors, in the spread's standard deviations. An interval of `reach` such
 * deviations also widens with the prediction's distance from the mean: that part is taken off. */
static void rank_misses(const struct trial *trial, const struct network *spread,
                        const double *ratios, size_t o, double reach, struct ranked *misses) {
    const struct view *view = &trial->view;
    double mean = 0;
    for (size_t t = 0; t < view->rows; t++)
        mean += gathered_weight(view, t) / view->weight * trial->outputs[t * view->targets + o];
    for (size_t t = 0, cell = o; t < view->rows; t++, cell += view->targets) {
        const double *ratio = ratios + 2 * cell;
        double miss = trial_miss(trial, t, o);
        double distance = reach * (trial->outputs[cell] - mean);
        double left = miss * miss * ratio[1] - spread->bias[2 * o + 1] * distance * distance;
        misses[t] = (struct ranked){sqrt(fmax(left, 0) / ratio[0]), gathered_weight(view, t)};
    }
    qsort(misses, view->rows, sizeof *misses, compare_ranked);
}

/* Fits half-width = factor sd (-ln(1 - level))^power to the trial's errors, and folds the factor
 * into the spread. Normal errors have a power of about 0.7, and Laplace's have 1. */
static radial_status match_quantiles(const struct rbf_job *job, double optimism,
                                     struct network *spread, double *powers) {
    radial_context *ctx = job->fit.ctx;
    const struct view *view = &job->trial.view;
    size_t targets = view->targets;
    double *ratios = NULL;
    struct ranked *misses = SCRATCH(ctx, struct ranked, view->rows);
    TRY(network_outputs(ctx, spread, view, &ratios));
    for (size_t o = 0; o < targets; o++) {
        rank_misses(&job->trial, spread, ratios, o, 0, misses);
        double power = log(quantile(misses, view, 0.97) / quantile(misses, view, 0.7)) /
                       log(log(0.03) / log(0.3));
        powers[o] = fmin(1.5, fmax(0.7, power));
        double reach = pow(log(10), powers[o]);
        double least = quantile(misses, view, 0.9) / 2; /* near the mean, nothing else is left */
        rank_misses(&job->trial, spread, ratios, o, reach, misses);
        double factor = fmax(least, quantile(misses, view, 0.9)) / reach;
        for (size_t j = 0; j <= spread->units; j++) /* and on into the bias */
            spread->weights[2 * (j * targets + o)] *= factor * factor * optimism;
    }
    return RADIAL_OK;
}

static double trial_noise(const struct trial *trial, size_t o) {
    const struct view *view = &trial->view;
    double sum = 0;
    for (size_t t = 0; t < view->rows; t++) {
        double miss = trial_miss(trial, t, o);
        sum += gathered_weight(view, t) * miss * miss;
    }
    return fmax(sum / view->weight, 1e-28);
}

/* The network that is continued may have seen the trial's rows. Then it errs less on them than its
 * own intervals expect, and its successor's errors are too small by as much. */
static radial_status find_hindsight(const struct rbf_job *job, double *optimism) {
    const double USUAL = 0.85; /* the mean error, in half-widths at the level 1 - 1 / e */
    const struct view *view = &job->trial.view;
    struct trial old = {*view};
    double *ratios = NULL;
    double sum = 0;
    TRY(network_outputs(job->fit.ctx, &job->init, view, &old.outputs));
    TRY(network_outputs(job->fit.ctx, &job->init_spread, view, &ratios));
    for (size_t t = 0; t < view->rows; t++)
        for (size_t o = 0; o < view->targets; o++, ratios += 2) {
            double half =
                sqrt(ratios[0]) / sqrt(ratios[1]) * job->view.features[view->inputs + o].scale;
            sum += fmin(3, fabs(trial_miss(&old, t, o)) / half);
        }
    double seen = fmax(1e-6, sum / (double)(view->rows * view->targets));
    *optimism *= pow(fmax(1, USUAL / seen), 2);
    return RADIAL_OK;
}

radial_status measure_spread(struct rbf_job *job, const struct network *net, struct network *spread,
                             double **powers) {
    const double PRIOR_ROWS = 5; /* pull each unit's error towards the overall one */
    radial_context *ctx = job->fit.ctx;
    size_t targets = net->outputs;
    double optimism = 1;
    *spread = (struct network){0};
    if (!job->trial.outputs) {
        double rows = job->view.weight;
        double fitted = (double)(network_terms(net) + job->moved);
        if (fitted >= rows)
            return RADIAL_OK;
        optimism = (rows + fitted) / (rows - fitted); /* Akaike's final prediction error */
        TRY(trial_on_training_rows(job, net));
    }
    if (job->init_spread.outputs > 0)
        TRY(find_hindsight(job, &optimism));
    double *counts = NULL;
    struct neighbours n = {&job->trial, .isa = ctx->isa};
    TRY(cover_inputs(job, spread, &counts));
    double *sums = SCRATCH(ctx, double, (spread->units * (targets + 1)));

    *powers = SCRATCH(ctx, double, targets);
    TRY(layer_prepare(ctx, &ctx->scratch, spread, NULL, &n.layer));
    TRY(sweep(ctx,
              &(struct sweep){&job->trial.view, sum_neighbours, &n, spread->units * (targets + 1),
                              (spread->units + targets + 1) * TILE_STRIDE, layer_cost(&n.layer)},
              sums));
    for (size_t o = 0; o < targets; o++) {
        double noise = trial_noise(&job->trial, o);
        for (size_t j = 0; j < spread->units; j++) {
            const double *sum = sums + j * (targets + 1);
            double *weights = spread->weights + 2 * (j * targets + o);
            weights[0] = counts[j] * (sum[o] + PRIOR_ROWS * noise) / (sum[targets] + PRIOR_ROWS);
            weights[1] = counts[j];
        }
        double far = fmax(1, noise);
        spread->bias[2 * o] = noise + noise * noise / far;
        spread->bias[2 * o + 1] = noise / far;
    }
    return match_quantiles(job, optimism, spread, *powers);
}
