/*
 * A surface's intervals: the prediction +- quantile(level) sum_p w_p sd_p / sum_p w_p, where sd_p
 * is patch p's kriging deviation. A model keeps no factors, so the points are sorted by patch, and
 * each patch that they touch is factored once more.
 */
#include "core/parallel.h"
#include "data/sweep.h"
#include "rbf/interpolate/batch.h"
#include "rbf/interpolate/interpolant.h"
#include "rbf/model.h"

#include <string.h>

enum { ROWS_AT_ONCE = 1 << 18, MOST_RETRIES = 8 };

/* At a site itself, this allows for the rounding of the prediction. */
static const double LEAST_VARIANCE = 1e-18;

/* A point in a patch's support. */
struct visit {
    size_t row;
    double weight, variance;
};

struct bounding {
    radial_context *ctx;
    const struct surface *surface;
    const double *points; /* rows x d */
    size_t row;           /* the one being sorted */
    size_t *ends;         /* for each patch, where its visits end */
    struct visit *visits;
    size_t *touched, touched_count; /* the patches of one kernel that have visits */
    struct patch_batch *batches;
};

static void count_visit(void *user, size_t patch, double weight, const double *slopes) {
    (void)weight, (void)slopes;
    ((struct bounding *)user)->ends[patch]++;
}

static void place_visit(void *user, size_t patch, double weight, const double *slopes) {
    struct bounding *b = user;
    (void)slopes;
    b->visits[b->ends[patch]++] = (struct visit){b->row, weight};
}

static size_t first_visit(const struct bounding *b, size_t patch) {
    return patch ? b->ends[patch - 1] : 0;
}

static radial_status sort_visits(struct bounding *b, size_t rows) {
    const struct partition *partition = &b->surface->partition;
    size_t total = 0;
    b->ends = SCRATCH(b->ctx, size_t, partition->cell_count);
    TRY(b->ctx->status);
    for (b->row = 0; b->row < rows; b->row++)
        partition_visit(partition, b->points + b->row * partition->d, count_visit, b);
    for (size_t p = 0; p < partition->cell_count; p++) {
        size_t count = b->ends[p];
        b->ends[p] = total;
        total += count;
    }
    b->visits = SCRATCH(b->ctx, struct visit, total);
    TRY(check_cancelled(b->ctx));
    for (b->row = 0; b->row < rows; b->row++)
        partition_visit(partition, b->points + b->row * partition->d, place_visit, b);
    return RADIAL_OK;
}

/* Other anchors round differently, so a matrix that was barely definite may need more of a ridge.
 */
static void factor_patches(const struct surface *s, const size_t *patches, size_t count,
                           struct patch_batch *batch) {
    struct patch_system *system = &batch->system;
    for (size_t l = 0; l < count; l++) {
        const struct patch *patch = &s->patches[patches[l]];
        const uint32_t *slots = s->members + patches[l] * s->size;
        uint32_t members[PATCH_SIZE];
        size_t member_count = 0;
        for (size_t i = 0; i < s->size; i++)
            if (i == 0 || slots[i] != slots[0])
                members[member_count++] = slots[i];
        patch_batch_load(batch, l, members, member_count, 0, 0);
        system->basis = patch->basis;
        system->rates[l] = 1 / (patch->width * patch->width);
        system->ridges[l] = patch->ridge;
    }
    for (size_t retries = 0, failures = 1; failures > 0 && retries < MOST_RETRIES; retries++) {
        double log_determinants[MAX_LANES];
        batch->kernels->factor(system, log_determinants);
        failures = 0;
        for (size_t l = 0; l < count; l++) {
            double reach = 2 * batch->lanes[l].radius * sqrt(system->rates[l]);
            if (isnan(log_determinants[l]))
                system->ridges[l] =
                    4 * system->ridges[l] + 1e-15 * kernel_size(system->basis, reach);
            failures += isnan(log_determinants[l]);
        }
    }
}

/* After factoring: the kriging variance at a point in each lane, for a process variance of 1.
 * A lane's point may be NULL. */
static void lane_variances(const struct patch_batch *batch, const double *const points[MAX_LANES],
                           double *out) {
    const struct patch_system *s = &batch->system;
    size_t lanes = batch->kernels->lanes;
    double x[PATCH_INPUTS * MAX_LANES] = {0};
    double g[PATCH_TERMS * MAX_LANES] = {0};
    for (size_t l = 0; l < lanes; l++) {
        double terms[PATCH_TERMS] = {1};
        for (size_t a = 0; points[l] && a < s->d; a++) {
            x[a * lanes + l] = points[l][a];
            terms[1 + a] = points[l][a] - s->x[a * s->size * lanes + l];
        }
        for (size_t a = 0; points[l] && a < s->terms; a++)
            for (size_t c = 0; c < s->terms; c++)
                g[a * lanes + l] += terms[c] * batch->lanes[l].coefficients[c][a];
    }
    batch->kernels->variance(s, x, g, out);
}

static void find_variances(void *user, size_t index, size_t worker) {
    const struct bounding *b = user;
    struct patch_batch *batch = &b->batches[worker];
    size_t lanes = batch->kernels->lanes;
    const size_t *patches = b->touched + index * lanes;
    size_t count = min_size(lanes, b->touched_count - index * lanes);
    factor_patches(b->surface, patches, count, batch);
    for (size_t turn = 0, active = 1; active > 0 && !must_stop(b->ctx); turn++) {
        const double *points[MAX_LANES] = {0};
        double variances[MAX_LANES];
        active = 0;
        for (size_t l = 0; l < count; l++) {
            size_t at = first_visit(b, patches[l]) + turn;
            if (at < b->ends[patches[l]])
                points[l] = b->points + b->visits[at].row * b->surface->d;
            active += points[l] != NULL;
        }
        if (active > 0)
            lane_variances(batch, points, variances);
        for (size_t l = 0; l < count; l++)
            if (points[l])
                b->visits[first_visit(b, patches[l]) + turn].variance =
                    batch->system.ridges[l] +
                    b->surface->inflation * (variances[l] - batch->system.ridges[l]);
    }
}

radial_status surface_deviations(radial_context *ctx, const struct surface *s, const double *points,
                                 size_t rows, double *out) {
    struct bounding *b = &(struct bounding){ctx, s, points};
    double *totals = SCRATCH(ctx, double, rows);
    struct sites sites = {s->site_count, s->d, 0, s->sites, NULL, s->site_weights};
    size_t patches = s->partition.cell_count;
    size_t lanes = patch_kernels(ctx->isa)->lanes;
    size_t threads = min_size(ctx->threads, 1 + rows / 64);
    b->touched = SCRATCH(ctx, size_t, patches);
    b->batches = SCRATCH(ctx, struct patch_batch, threads);
    TRY(sort_visits(b, rows));
    for (size_t i = 0; i < threads; i++)
        TRY(patch_batch_new(ctx, &sites, s->size, s->terms, &b->batches[i]));
    for (size_t basis = 0; basis < BASIS_COUNT; basis++) {
        b->touched_count = 0;
        for (size_t p = 0; p < patches; p++)
            if (b->ends[p] > first_visit(b, p) && s->patches[p].basis == basis)
                b->touched[b->touched_count++] = p;
        parallel_for(threads, (b->touched_count + lanes - 1) / lanes, find_variances, b);
    }
    for (size_t at = 0; at < b->ends[patches - 1]; at++)
        totals[b->visits[at].row] += b->visits[at].weight;
    memset(out, 0, rows * s->outputs * sizeof *out);
    for (size_t p = 0, at = 0; p < patches; p++)
        for (; at < b->ends[p]; at++) {
            const struct visit *visit = &b->visits[at];
            double share =
                visit->weight / totals[visit->row] * sqrt(visit->variance + LEAST_VARIANCE);
            for (size_t o = 0; o < s->outputs; o++)
                out[visit->row * s->outputs + o] += share * s->deviations[p * s->outputs + o];
        }
    return check_cancelled(ctx);
}

/* Linear in -ln(1 - level), as for Laplace's distribution, between and beyond the known levels. */
static double quantile_at(const double *quantiles, double level) {
    size_t q = 0;
    while (q + 1 < QUANTILES && quantile_levels[q] < level)
        q++;
    double below = q ? quantiles[q - 1] : 0;
    double start = q ? log1p(-quantile_levels[q - 1]) : 0;
    return below +
           (quantiles[q] - below) * (log1p(-level) - start) / (log1p(-quantile_levels[q]) - start);
}

struct locating {
    const struct layer *layer;
    enum isa isa;
    double *points;
    double **columns;
};

/* Sets the rows' points, and both their bounds to their predictions. */
static void locate_tile(const void *job, const struct tile *tile, double *sums, double *work) {
    const struct locating *l = job;
    const struct surface *s = l->layer->surface;
    double *predictions = work + layer_work_count(l->layer);
    (void)sums;
    layer_outputs(l->layer, l->isa, tile, predictions, work);
    for (size_t i = 0; i < 2 * s->outputs; i++)
        memcpy(l->columns[i] + tile->first, predictions + i / 2 * TILE_STRIDE,
               tile->rows * sizeof(double));
    for (size_t t = 0; t < tile->rows; t++)
        for (size_t a = 0; a < s->d; a++)
            l->points[(tile->first + t) * s->d + a] = tile->x[a * TILE_STRIDE + t] * s->scales[a];
}

radial_status surface_bounds(radial_context *ctx, const radial_rbf *net, const radial_dataset *data,
                             double level, double **columns) {
    const struct layer *layer = &net->layer;
    const struct surface *s = layer->surface;
    struct locating job = {layer, ctx->isa, SCRATCH(ctx, double, data->rows * s->d), columns};
    double *deviations = SCRATCH(ctx, double, min_size(data->rows, ROWS_AT_ONCE) * s->outputs);
    struct view view;
    TRY(rbf_view(ctx, net, data, 0, &view));
    TRY(sweep(ctx,
              &(struct sweep){&view, locate_tile, &job,
                              .work_count = layer_work_count(layer) + s->outputs * TILE_STRIDE,
                              .cost = layer_cost(layer)},
              NULL));
    for (size_t first = 0; first < view.rows; first += ROWS_AT_ONCE) {
        struct pool mark = ctx->scratch;
        size_t rows = min_size(ROWS_AT_ONCE, view.rows - first);
        TRY(surface_deviations(ctx, s, job.points + first * s->d, rows, deviations));
        pool_rewind(&ctx->scratch, mark);
        for (size_t o = 0; o < s->outputs; o++) {
            double quantile = quantile_at(s->quantiles + o * QUANTILES, level);
            for (size_t t = 0; t < rows; t++) {
                columns[2 * o][first + t] -= quantile * deviations[t * s->outputs + o];
                columns[2 * o + 1][first + t] += quantile * deviations[t * s->outputs + o];
            }
        }
    }
    return RADIAL_OK;
}
