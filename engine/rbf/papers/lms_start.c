#include "rbf/papers/lms_start.h"

#include "core/linalg.h"
#include "data/duplicates.h"
#include "data/sweep.h"
#include "kernels/gaussian.h"
#include "kmeans/kmeans.h"
#include "mixture/density.h"

#include <string.h>

enum { USUAL_MAX_UNITS = 32, KMEANS_ITERATIONS = 20 };

static const double WORK_FOR_A_SECOND = 5e9; /* multiply-adds, on a slow core */

/* What is summed over the rows of each cluster. */
enum { ROWS, WEIGHT, SQUARES, SUM_COUNT };

struct ownership {
    struct density density;
    const double *means;
    enum isa isa;
};

static void own_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct ownership *own = job;
    const struct density *density = &own->density;
    double *q = work + 2 * TILE_STRIDE;
    density_distances(density, own->isa, tile, q, q + density->k * TILE_STRIDE);
    gaussian_kernels(own->isa)->best(density->k, density->peaks, -0.5, tile->padded, q, work,
                                     work + TILE_STRIDE);
    for (size_t t = 0; t < tile->rows; t++) {
        size_t j = (size_t)work[t];
        double square = 0;
        for (size_t a = 0; a < density->d; a++) {
            double z = tile->x[a * TILE_STRIDE + t] - own->means[j * density->d + a];
            square += z * z;
        }
        sums[j * SUM_COUNT + ROWS]++;
        sums[j * SUM_COUNT + WEIGHT] += tile->w[t];
        sums[j * SUM_COUNT + SQUARES] += tile->w[t] * square;
    }
}

static radial_status sum_clusters(radial_context *ctx, const struct view *view,
                                  const struct components *c, double *sums) {
    struct ownership own = {.means = c->means, .isa = ctx->isa};
    TRY(density_prepare(ctx, &ctx->scratch, c, NULL, &own.density));
    struct sweep pass = {view,
                         own_tile,
                         &own,
                         .sum_count = c->k * SUM_COUNT,
                         .work_count = (2 + c->k) * TILE_STRIDE + density_work_count(&own.density),
                         .cost = density_cost(&own.density)};
    return sweep(ctx, &pass, sums);
}

static radial_status place_centres(struct rbf_job *job, struct centres *out) {
    radial_context *ctx = job->fit.ctx;
    const radial_rbf_options *options = &job->options;
    size_t most = options->max_units ? options->max_units : USUAL_MAX_UNITS;
    size_t wanted =
        options->units ? options->units : min_size(most, (size_t)ceil(sqrt(job->view.weight)));
    size_t k = 0;
    TRY(view_count_distinct(ctx, &job->view, wanted, &k));
    if (k < options->units)
        return fail(ctx, RADIAL_INVALID, "units is %zu, but the data has only %zu distinct rows",
                    options->units, k);
    struct view sample;
    struct random random = random_stream(options->fit.seed, 0);
    TRY(seeding_sample(ctx, &job->view, k, options->fit.seed, &sample));
    /* k-means does not look at the clock, so it must be short beside a time limit. */
    double cost = (double)(sample.rows * k) * (double)(sample.inputs + 4) * KMEANS_ITERATIONS;
    bool is_hurried = cost > WORK_FOR_A_SECOND * options->fit.time_limit;
    if (is_hurried)
        TRY(view_sample_distinct(ctx, &job->view, 2 * k, k, options->fit.seed, &sample));
    TRY(centres_new(ctx, k, sample.inputs, NULL, out));
    return kmeans(ctx, &sample, is_hurried ? 1 : KMEANS_ITERATIONS, &random, out);
}

/* Without a mixture, each row belongs to its nearest centre. */
static radial_status find_clusters(struct rbf_job *job, double variance, struct components *out) {
    *out = job->centers;
    if (out->covariances)
        return RADIAL_OK;
    struct centres centres = {out->k, out->means};
    if (!centres.means)
        TRY(place_centres(job, &centres));
    return components_of_centres(job->fit.ctx, &job->view, centres.k, centres.means,
                                 variance * job->view.weight, out);
}

radial_status lms_start(struct rbf_job *job, struct network *net) {
    radial_context *ctx = job->fit.ctx;
    const struct view *view = &job->view;
    size_t d = view->inputs;
    double variance = total_variance(job->profiles, d);
    struct components c;
    TRY(find_clusters(job, variance, &c));
    double *sums = SCRATCH(ctx, double, c.k *SUM_COUNT);
    net->units = c.k;
    TRY(network_allocate(ctx, &ctx->scratch, net));
    TRY(sum_clusters(ctx, view, &c, sums));

    /* A cluster without spread gets the share of the whole that equal clusters would have. */
    double usual_square = variance / pow((double)c.k, 2 / (double)d);
    bool from_mixture = job->centers.covariances != NULL;
    bool may_skip = from_mixture && !job->options.units && view->rows > c.k;
    net->units = 0;
    for (size_t j = 0; j < c.k; j++, sums += SUM_COUNT) {
        if (may_skip && sums[ROWS] < 2) {
            fit_note(&job->fit, "component_skipped", NULL,
                     "component %zu has fewer than two rows and was skipped", j + 1);
            continue;
        }
        size_t unit = net->units++;
        double square = sums[ROWS] < 2 ? 0 : sums[SQUARES] / sums[WEIGHT];
        double width = sqrt(square > 1e-20 * variance ? square : usual_square);
        double share = from_mixture ? c.weights[j] : sums[WEIGHT] / view->weight;
        memcpy(net->centers + unit * d, c.means + j * d, d * sizeof *c.means);
        for (size_t a = 0; a < d; a++)
            net->widths[unit * d + a] = job->width ? job->width[a] : width;
        for (size_t o = 0; o < net->outputs; o++)
            net->weights[unit * net->outputs + o] = share * view->features[d + o].scale;
    }
    return RADIAL_OK;
}
