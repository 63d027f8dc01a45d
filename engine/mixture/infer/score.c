/* Each row's cluster, posterior and density. The background counts in the density alone. */
#include "kernels/gaussian.h"
#include "kmeans/lloyd.h"
#include "mixture/infer/query.h"

#include <string.h>

static void assign_tile(const struct query *query, const struct scored_tile *scored) {
    const radial_mixture *mix = query->mix;
    const struct tile *tile = &scored->tile;
    int32_t *clusters = (int32_t *)query->job + tile->first;
    if (mixture_is_grouped(mix)) {
        to_responsibilities(query, scored, mix->members.k);
        sum_by_cluster(mix, tile->padded, scored->q, scored->q);
        find_largest(query, scored, mix->clusters.k, scored->q);
    } else {
        gaussian_kernels(query->isa)
            ->best(mix->members.k, query->density.peaks, -0.5, tile->padded, scored->q, scored->row,
                   scored->row + TILE_STRIDE);
    }
    const double *places = scored->row;
#pragma omp simd
    for (size_t t = 0; t < tile->rows; t++)
        clusters[t] = (int32_t)places[t] + 1;
}

static void posterior_tile(const struct query *query, const struct scored_tile *scored) {
    const radial_mixture *mix = query->mix;
    const struct tile *tile = &scored->tile;
    double *const *columns = query->job;
    to_responsibilities(query, scored, mix->members.k);
    if (mixture_is_grouped(mix))
        sum_by_cluster(mix, tile->padded, scored->q, scored->q);
    for (size_t j = 0; j < mix->clusters.k; j++)
        memcpy(columns[j] + tile->first, scored->q + j * TILE_STRIDE, tile->rows * sizeof(double));
}

static void log_density_tile(const struct query *query, const struct scored_tile *scored) {
    to_responsibilities(query, scored, query->density.k);
    memcpy((double *)query->job + scored->tile.first, scored->row,
           scored->tile.rows * sizeof(double));
}

struct nearness {
    struct screen screen;
    enum isa isa;
    int32_t *clusters;
    atomic_bool *unsettled; /* a row has a missing cell, or is too far out to tell */
};

static void nearest_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct nearness *n = job;
    uint32_t labels[TILE_ROWS];
    float leads[TILE_ROWS];
    (void)sums;
    if (tile->has_missing)
        *n->unsettled = true;
    if (*n->unsettled)
        return;
    nearest_kernels(n->isa)->label(&n->screen, tile->rows, NULL, tile->x, labels, leads, work);
    for (size_t t = 0; t < tile->rows; t++) {
        n->clusters[tile->first + t] = (int32_t)labels[t] + 1;
        for (size_t a = 0; !(leads[t] > 0) && a < n->screen.d; a++)
            if (fabs(tile->x[a * TILE_STRIDE + t]) > FARTHEST)
                *n->unsettled = true;
    }
}

/* Whether a row's cluster is just its nearest centre, and the job large enough to gain by that. */
static bool goes_by_nearness(const radial_mixture *mix, size_t rows) {
    const struct density *density = &mix->density;
    for (size_t j = 1; j < density->k; j++)
        if (density->peaks[j] != density->peaks[0])
            return false;
    return density->shared && density->diagonal && density->k * density->d >= 256 &&
           rows >= TILE_ROWS && mix->clusters.k == density->k && mix->categories.count == 0;
}

static radial_status assign_nearest(radial_context *ctx, const struct density *density,
                                    const struct view *view, int32_t *clusters, bool *done) {
    atomic_bool unsettled = false;
    struct nearness job = {.isa = ctx->isa, clusters, &unsettled};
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
    *done = !unsettled;
    return RADIAL_OK;
}

static radial_status assign(radial_context *ctx, const radial_mixture *mix,
                            const radial_dataset *data, radial_dataset **out) {
    struct query query;
    TRY(query_open(ctx, mix, data, 0, &query));
    mute_common_inputs(mix, &query.view);
    struct column column;
    int32_t *clusters = column_new(ctx, "cluster", RADIAL_INT32, data->rows, &column);
    *out = dataset_new(ctx, data->rows, &column, 1);
    bool done = false;
    if (goes_by_nearness(mix, data->rows))
        TRY(assign_nearest(ctx, &mix->density, &query.view, clusters, &done));
    struct query_pass pass = {assign_tile, clusters, .odds_only = true};
    return done ? RADIAL_OK : query_sweep(ctx, &query, &pass, NULL);
}

static radial_status posterior(radial_context *ctx, const radial_mixture *mix,
                               const radial_dataset *data, radial_dataset **out) {
    size_t k = mix->clusters.k;
    struct query query;
    TRY(query_open(ctx, mix, data, 0, &query));
    mute_common_inputs(mix, &query.view);
    const char **names = SCRATCH(ctx, const char *, k);
    double **columns = SCRATCH(ctx, double *, k);
    TRY(ctx->status);
    for (size_t j = 0; j < k; j++)
        names[j] = pool_format(ctx, &ctx->scratch, "p%zu", j + 1);
    *out = dataset_of_numbers(ctx, data->rows, names, k, columns);
    return query_sweep(ctx, &query,
                       &(struct query_pass){posterior_tile, columns, .odds_only = true}, NULL);
}

static radial_status log_density(radial_context *ctx, const radial_mixture *mix,
                                 const radial_dataset *data, radial_dataset **out) {
    struct query query;
    TRY(query_open(ctx, mix, data, 0, &query));
    double *values = NULL;
    *out = dataset_of_numbers(ctx, data->rows, (const char *[]){"log_density"}, 1, &values);
    return query_sweep(ctx, &query, &(struct query_pass){log_density_tile, values}, NULL);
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
