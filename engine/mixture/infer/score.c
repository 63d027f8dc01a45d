#include "mixture/infer/score.h"

#include "data/sweep.h"
#include "kernels/gaussian.h"
#include "kmeans/screen.h"

#include <string.h>

struct scorer {
    struct scoring scoring;
    score_visitor *visit;
    atomic_bool *met_gap;
};

static void score_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct scorer *scorer = job;
    const struct density *density = scorer->scoring.density;
    (void)sums;
    if (tile->has_missing && density->gaps.k == 0)
        *scorer->met_gap = true;
    if (*scorer->met_gap)
        return;
    double *rest = work + density->k * TILE_STRIDE;
    density_distances(density, scorer->scoring.isa, tile, work, rest);
    scorer->visit(&scorer->scoring, tile, work, rest);
}

/* Most data has no gaps, so what they need is prepared only once one has been met. */
radial_status mixture_score(radial_context *ctx, const radial_mixture *mix, const struct view *view,
                            score_visitor *visit, const void *job, size_t work_count) {
    struct density density = mix->density;
    for (;;) {
        atomic_bool met_gap = false;
        struct scorer scorer = {{&density, ctx->isa, job}, visit, &met_gap};
        size_t work =
            (density.k + 2) * TILE_STRIDE + max_size(work_count, density_work_count(&density));
        TRY(sweep(ctx,
                  &(struct sweep){view, score_tile, &scorer, .work_count = work,
                                  .cost = density_cost(&density)},
                  NULL));
        if (!met_gap)
            return RADIAL_OK;
        TRY(density_allow_gaps(ctx, &density));
    }
}

static void assign_tile(const struct scoring *scoring, const struct tile *tile, double *q,
                        double *work) {
    const struct density *density = scoring->density;
    int32_t *clusters = (int32_t *)scoring->job + tile->first;
    gaussian_kernels(scoring->isa)
        ->best(density->k, density->peaks, -0.5, tile->padded, q, work, work + TILE_STRIDE);
#pragma omp simd
    for (size_t t = 0; t < tile->rows; t++)
        clusters[t] = (int32_t)work[t] + 1;
}

/* Leaves the posteriors in q, and the log densities in work. */
static void normalise(const struct scoring *scoring, const struct tile *tile, double *q,
                      double *work) {
    const struct density *density = scoring->density;
    gaussian_kernels(scoring->isa)
        ->softmax(density->k, density->peaks, tile->padded, NULL, q, work, work + TILE_STRIDE);
}

static void posterior_tile(const struct scoring *scoring, const struct tile *tile, double *q,
                           double *work) {
    double *const *columns = scoring->job;
    normalise(scoring, tile, q, work);
    for (size_t j = 0; j < scoring->density->k; j++)
        memcpy(columns[j] + tile->first, q + j * TILE_STRIDE, tile->rows * sizeof *q);
}

static void log_density_tile(const struct scoring *scoring, const struct tile *tile, double *q,
                             double *work) {
    normalise(scoring, tile, q, work);
    memcpy((double *)scoring->job + tile->first, work, tile->rows * sizeof *work);
}

struct nearness {
    struct screen screen;
    enum isa isa;
    int32_t *clusters;
    atomic_bool *met_gap;
};

static void nearest_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct nearness *n = job;
    uint32_t labels[TILE_ROWS];
    float leads[TILE_ROWS];
    (void)sums;
    if (tile->has_missing)
        *n->met_gap = true;
    if (*n->met_gap)
        return;
    nearest_kernels(n->isa)->label(&n->screen, tile->rows, NULL, tile->x, labels, leads, work);
    for (size_t t = 0; t < tile->rows; t++)
        n->clusters[tile->first + t] = (int32_t)labels[t] + 1;
}

/* Whether a row's component is just its nearest centre, and the job large enough to gain by that.
 */
static bool goes_by_nearness(const struct density *density, size_t rows) {
    for (size_t j = 1; j < density->k; j++)
        if (density->peaks[j] != density->peaks[0])
            return false;
    return density->shared && density->diagonal && density->k * density->d >= 256 &&
           rows >= TILE_ROWS;
}

static radial_status assign_nearest(radial_context *ctx, const struct density *density,
                                    const struct view *view, int32_t *clusters, bool *done) {
    atomic_bool met_gap = false;
    struct nearness job = {.isa = ctx->isa, clusters, &met_gap};
    struct view whitened;
    TRY(view_slice(ctx, view, 0, view->rows, &whitened));
    for (size_t a = 0; a < density->d; a++)
        whitened.features[a].scale *= density->factors[a];
    TRY(screen_prepare(ctx, density->k, density->d, density->offsets, &job.screen));
    TRY(sweep(ctx,
              &(struct sweep){&whitened, nearest_tile, &job,
                              .work_count = screen_work_count(&job.screen),
                              .cost = density_cost(density) / 4},
              NULL));
    *done = !met_gap;
    return RADIAL_OK;
}

static radial_status assign(radial_context *ctx, const radial_mixture *mix,
                            const radial_dataset *data, radial_dataset **out) {
    struct view view;
    TRY(mixture_view(ctx, mix, data, 0, &view));
    mute_common_inputs(mix, &view);
    struct column column;
    int32_t *clusters = column_new(ctx, "cluster", RADIAL_INT32, data->rows, &column);
    *out = dataset_new(ctx, data->rows, &column, 1);
    bool done = false;
    if (goes_by_nearness(&mix->density, data->rows))
        TRY(assign_nearest(ctx, &mix->density, &view, clusters, &done));
    return done ? RADIAL_OK : mixture_score(ctx, mix, &view, assign_tile, clusters, 0);
}

static radial_status posterior(radial_context *ctx, const radial_mixture *mix,
                               const radial_dataset *data, radial_dataset **out) {
    size_t k = mix->components.k;
    struct view view;
    TRY(mixture_view(ctx, mix, data, 0, &view));
    mute_common_inputs(mix, &view);
    const char **names = SCRATCH(ctx, const char *, k);
    double **columns = SCRATCH(ctx, double *, k);
    TRY(ctx->status);
    for (size_t j = 0; j < k; j++)
        names[j] = pool_format(ctx, &ctx->scratch, "p%zu", j + 1);
    *out = dataset_of_numbers(ctx, data->rows, names, k, columns);
    return mixture_score(ctx, mix, &view, posterior_tile, columns, 0);
}

static radial_status log_density(radial_context *ctx, const radial_mixture *mix,
                                 const radial_dataset *data, radial_dataset **out) {
    struct view view;
    TRY(mixture_view(ctx, mix, data, 0, &view));
    double *values = NULL;
    *out = dataset_of_numbers(ctx, data->rows, (const char *[]){"log_density"}, 1, &values);
    return mixture_score(ctx, mix, &view, log_density_tile, values, 0);
}

radial_status radial_mixture_assign(radial_context *ctx, const radial_mixture *mix,
                                    const radial_dataset *data, radial_dataset **out) {
    return CALL_MAKING(ctx, out, assign(ctx, mix, data, out));
}

radial_status radial_mixture_posterior(radial_context *ctx, const radial_mixture *mix,
                                       const radial_dataset *data, radial_dataset **out) {
    return CALL_MAKING(ctx, out, posterior(ctx, mix, data, out));
}

radial_status radial_mixture_log_density(radial_context *ctx, const radial_mixture *mix,
                                         const radial_dataset *data, radial_dataset **out) {
    return CALL_MAKING(ctx, out, log_density(ctx, mix, data, out));
}
